package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaProvider;
import com.ibm.disni.verbs.RdmaVerbs;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;

/** Becomes DiSNI's provider for the whole JVM. Its objects keep no state and are thread-safe. */
public final class ForeignProvider extends RdmaProvider {
  public static final ForeignCm CM = new ForeignCm();
  public static final ForeignVerbs VERBS = new ForeignVerbs();

  private static boolean installed;

  private ForeignProvider() {}

  /** Loads the libraries. It must precede any other use of DiSNI, whose constructors look here. */
  public static synchronized void install() throws IOException {
    if (installed) {
      return;
    }
    Native.load("libibverbs.so.1");
    Native.load("librdmacm.so.1");
    try {
      // DiSNI has no hook for a provider.
      Field provider = RdmaProvider.class.getDeclaredField("provider");
      provider.setAccessible(true);
      provider.set(null, new ForeignProvider());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the class path must hold DiSNI 2.1", e);
    }
    installed = true;
  }

  /** The bytes that this process may pin; {@link Long#MAX_VALUE} if there is no limit. */
  public static long memlockLimit() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limit = arena.allocate(Abi.Rlimit.SIZEOF, Long.BYTES);
      Native.check("getrlimit", Abi.RLIMIT_MEMLOCK, limit.address());
      long bytes = limit.get(JAVA_LONG, Abi.Rlimit.RLIM_CUR);
      return bytes < 0 ? Long.MAX_VALUE : bytes;
    }
  }

  @Override
  public RdmaCm openCm() {
    return CM;
  }

  @Override
  public RdmaVerbs openVerbs() {
    return VERBS;
  }

  @Override
  public int getVersion() {
    return 1;
  }
}
