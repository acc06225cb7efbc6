package io.oriel.spi;

import java.util.Locale;

/** The public calls, as observers see them. */
public enum Call {
  PUT(Kind.OPERATION),
  GET(Kind.OPERATION),
  ACCUMULATE(Kind.OPERATION),
  GET_ACCUMULATE(Kind.OPERATION),
  FETCH_AND_OP(Kind.OPERATION),
  COMPARE_AND_SWAP(Kind.OPERATION),
  RPUT(Kind.OPERATION),
  RGET(Kind.OPERATION),
  RACCUMULATE(Kind.OPERATION),
  RGET_ACCUMULATE(Kind.OPERATION),
  FENCE(Kind.SYNCHRONIZATION),
  LOCK(Kind.SYNCHRONIZATION),
  UNLOCK(Kind.SYNCHRONIZATION),
  LOCK_ALL(Kind.SYNCHRONIZATION),
  UNLOCK_ALL(Kind.SYNCHRONIZATION),
  FLUSH(Kind.SYNCHRONIZATION),
  FLUSH_ALL(Kind.SYNCHRONIZATION),
  FLUSH_LOCAL(Kind.SYNCHRONIZATION),
  FLUSH_LOCAL_ALL(Kind.SYNCHRONIZATION),
  SYNC(Kind.SYNCHRONIZATION),
  POST(Kind.SYNCHRONIZATION),
  START(Kind.SYNCHRONIZATION),
  COMPLETE(Kind.SYNCHRONIZATION),
  AWAIT(Kind.SYNCHRONIZATION),
  TEST(Kind.SYNCHRONIZATION),
  SEND(Kind.MESSAGE),
  ISEND(Kind.MESSAGE),
  RECV(Kind.MESSAGE),
  IRECV(Kind.MESSAGE),
  SEND_RECV(Kind.MESSAGE),
  MRECV(Kind.MESSAGE),
  IMRECV(Kind.MESSAGE),
  PROBE(Kind.PROBE),
  IPROBE(Kind.PROBE),
  MPROBE(Kind.PROBE),
  IMPROBE(Kind.PROBE),
  BARRIER(Kind.COLLECTIVE),
  BROADCAST(Kind.COLLECTIVE),
  REDUCE(Kind.COLLECTIVE),
  ALL_REDUCE(Kind.COLLECTIVE),
  GATHER(Kind.COLLECTIVE),
  ALL_GATHER(Kind.COLLECTIVE),
  SCATTER(Kind.COLLECTIVE),
  ALL_TO_ALL(Kind.COLLECTIVE),
  REQUEST_TEST(Kind.OTHER),
  REQUEST_AWAIT(Kind.OTHER),
  REQUEST_FUTURE(Kind.OTHER),
  ALLOCATE_WINDOW(Kind.OTHER),
  ALLOCATE_SHARED_WINDOW(Kind.OTHER),
  CREATE_WINDOW(Kind.OTHER),
  CREATE_DYNAMIC_WINDOW(Kind.OTHER),
  ATTACH(Kind.OTHER),
  DETACH(Kind.OTHER),
  SHARED_QUERY(Kind.OTHER),
  SET_INFO(Kind.OTHER),
  ATTRIBUTE(Kind.OTHER),
  SET_ATTRIBUTE(Kind.OTHER),
  DELETE_ATTRIBUTE(Kind.OTHER),
  SET_NAME(Kind.OTHER),
  SET_ERROR_HANDLER(Kind.OTHER),
  /** An accessor such as {@code local} or {@code bytes}. Observers see it only if it fails. */
  QUERY(Kind.OTHER),
  DUP(Kind.OTHER),
  SPLIT(Kind.OTHER),
  SPLIT_BY_HOST(Kind.OTHER),
  CREATE(Kind.OTHER),
  CREATE_GROUP(Kind.OTHER),
  FREE(Kind.OTHER),
  CLOSE(Kind.OTHER);

  /** Families of calls. */
  public enum Kind {
    OPERATION,
    SYNCHRONIZATION,
    MESSAGE,
    PROBE,
    COLLECTIVE,
    OTHER
  }

  private final Kind kind;
  private final String methodName;

  Call(Kind kind) {
    this.kind = kind;
    StringBuilder name = new StringBuilder(label());
    for (int at = name.indexOf("_"); at >= 0; at = name.indexOf("_")) {
      name.deleteCharAt(at).setCharAt(at, Character.toUpperCase(name.charAt(at)));
    }
    this.methodName = name.toString();
  }

  public Kind kind() {
    return kind;
  }

  /** For example {@code lock_all}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** For example {@code lockAll}. */
  public String methodName() {
    return methodName;
  }
}
