package io.oriel.bindings.generator;

import java.util.Locale;

/** A kind of parameter, and how each language writes it. */
enum Kind {
  INT("int", "int", "integer", "(int) %s", "4"),
  FLAG("int", "int", "logical", "", "4"),
  /** Counts from 0 in C, and from 1 in Fortran. */
  INDEX("int", "int", "integer", "", "4"),
  COUNT("int", "MPI_Count", "integer", "%s", "Dialect.countBytes(in)"),
  UNIT("int", "MPI_Aint", "integer", "%s", "Dialect.countBytes(in)"),
  SPAN("MPI_Aint", "MPI_Count", "integer(8)", "%s", "8"),
  AINT("MPI_Aint", "MPI_Aint", "integer(8)", "%s", "8"),
  WIDE("MPI_Count", "MPI_Count", "integer(8)", "%s", "8"),
  OFFSET("MPI_Offset", "MPI_Offset", "integer(8)", "%s", "8"),
  /** A pointer in C, and an address-sized integer in Fortran. */
  VALUE("void *", "void *", "integer(8)", "%s", "8"),
  STATUS("MPI_Status", "MPI_Status", "integer", "", ""),
  RANGES("int", "int", "integer", "", "4"),
  SOURCE("const void *"),
  BUFFER("void *"),
  TEXT("char"),
  TEXTS("char **"),
  TEXT_LISTS("char ***"),
  /** A C type that the table spells out; in Fortran, a procedure. */
  NAMED(""),
  /** These three are C's alone. */
  ARGC("int *"),
  ARGV("char ***"),
  VARARGS("..."),
  /** No argument: tells the Java method which language called. */
  DIALECT(""),

  COMM("Comm", "MpiComm.HANDLES.get(%s)"),
  WIN("Win", "MpiWindow.HANDLES.get(%s)"),
  TYPE("Datatype", "MpiType.of(%s)"),
  OP("Op", "Predefined.op(%s)"),
  GROUP("Group", "Groups.HANDLES.get(%s)"),
  INFO("Info", "Infos.HANDLES.get(%s)"),
  ERRHANDLER("Errhandler", "Handlers.HANDLES.get(%s)"),
  REQUEST("Request", "%s"),
  MESSAGE("Message", "%s"),
  FILE("File", "%s"),
  SESSION("Session", "%s"),
  /** An info object's entries, or none for MPI_INFO_NULL. */
  HINTS("Info", "Infos.hints(%s)"),
  /** A datatype on which the call does arithmetic. */
  OPERAND_TYPE("Datatype", "MpiType.of(%s).padded"),
  /** Handles that may be null, which the Java method looks up itself. */
  COMM_OR_NULL("Comm", "%s"),
  WIN_OR_NULL("Win", "%s"),
  TYPE_OR_NULL("Datatype", "%s"),
  /** Handles that the call ignores. */
  ANY_COMM("Comm", ""),
  ANY_INFO("Info", "");

  final String cType;
  final String largeCType;
  final String fortranType;

  /** Turns the bits of a value into the Java method's argument; empty if it takes none. */
  final String toJava;

  /** The Java expression for the bytes of one value in the caller's memory. */
  final String bytes;

  final boolean isHandle;

  Kind(String cType) {
    this(cType, cType, "", "%s", "");
  }

  Kind(String handle, String toJava) {
    this("MPI_" + handle, "MPI_" + handle, "integer", toJava, "Dialect.handleBytes(in)");
  }

  Kind(String cType, String largeCType, String fortranType, String toJava, String bytes) {
    this.cType = cType;
    this.largeCType = largeCType;
    this.fortranType = fortranType;
    this.toJava = toJava;
    this.bytes = bytes;
    this.isHandle = bytes.contains("handleBytes");
  }

  static Kind named(String name) {
    return name.startsWith("MPI_") ? NAMED : valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** Whether it is the one kind that stands for its C handle type. */
  boolean definesHandle() {
    return isHandle && compareTo(HINTS) < 0;
  }

  boolean isOnlyInC() {
    return this == ARGC || this == ARGV || this == VARARGS;
  }

  boolean isBuffer() {
    return this == SOURCE || this == BUFFER;
  }
}
