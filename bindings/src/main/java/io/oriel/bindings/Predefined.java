package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_2DOUBLE_PRECISION;
import static io.oriel.bindings.Abi.MPI_2INT;
import static io.oriel.bindings.Abi.MPI_2INTEGER;
import static io.oriel.bindings.Abi.MPI_2REAL;
import static io.oriel.bindings.Abi.MPI_AINT;
import static io.oriel.bindings.Abi.MPI_BAND;
import static io.oriel.bindings.Abi.MPI_BOR;
import static io.oriel.bindings.Abi.MPI_BXOR;
import static io.oriel.bindings.Abi.MPI_BYTE;
import static io.oriel.bindings.Abi.MPI_CHAR;
import static io.oriel.bindings.Abi.MPI_CHARACTER;
import static io.oriel.bindings.Abi.MPI_COMPLEX;
import static io.oriel.bindings.Abi.MPI_COMPLEX16;
import static io.oriel.bindings.Abi.MPI_COMPLEX8;
import static io.oriel.bindings.Abi.MPI_COUNT;
import static io.oriel.bindings.Abi.MPI_CXX_BOOL;
import static io.oriel.bindings.Abi.MPI_CXX_DOUBLE_COMPLEX;
import static io.oriel.bindings.Abi.MPI_CXX_FLOAT_COMPLEX;
import static io.oriel.bindings.Abi.MPI_CXX_LONG_DOUBLE_COMPLEX;
import static io.oriel.bindings.Abi.MPI_C_BOOL;
import static io.oriel.bindings.Abi.MPI_C_DOUBLE_COMPLEX;
import static io.oriel.bindings.Abi.MPI_C_FLOAT_COMPLEX;
import static io.oriel.bindings.Abi.MPI_C_LONG_DOUBLE_COMPLEX;
import static io.oriel.bindings.Abi.MPI_DOUBLE;
import static io.oriel.bindings.Abi.MPI_DOUBLE_COMPLEX;
import static io.oriel.bindings.Abi.MPI_DOUBLE_INT;
import static io.oriel.bindings.Abi.MPI_DOUBLE_PRECISION;
import static io.oriel.bindings.Abi.MPI_ERR_OP;
import static io.oriel.bindings.Abi.MPI_FLOAT;
import static io.oriel.bindings.Abi.MPI_FLOAT_INT;
import static io.oriel.bindings.Abi.MPI_INT;
import static io.oriel.bindings.Abi.MPI_INT16_T;
import static io.oriel.bindings.Abi.MPI_INT32_T;
import static io.oriel.bindings.Abi.MPI_INT64_T;
import static io.oriel.bindings.Abi.MPI_INT8_T;
import static io.oriel.bindings.Abi.MPI_INTEGER;
import static io.oriel.bindings.Abi.MPI_INTEGER1;
import static io.oriel.bindings.Abi.MPI_INTEGER2;
import static io.oriel.bindings.Abi.MPI_INTEGER4;
import static io.oriel.bindings.Abi.MPI_INTEGER8;
import static io.oriel.bindings.Abi.MPI_LAND;
import static io.oriel.bindings.Abi.MPI_LOGICAL;
import static io.oriel.bindings.Abi.MPI_LOGICAL1;
import static io.oriel.bindings.Abi.MPI_LOGICAL2;
import static io.oriel.bindings.Abi.MPI_LOGICAL4;
import static io.oriel.bindings.Abi.MPI_LOGICAL8;
import static io.oriel.bindings.Abi.MPI_LONG;
import static io.oriel.bindings.Abi.MPI_LONG_DOUBLE;
import static io.oriel.bindings.Abi.MPI_LONG_DOUBLE_INT;
import static io.oriel.bindings.Abi.MPI_LONG_INT;
import static io.oriel.bindings.Abi.MPI_LONG_LONG;
import static io.oriel.bindings.Abi.MPI_LOR;
import static io.oriel.bindings.Abi.MPI_LXOR;
import static io.oriel.bindings.Abi.MPI_MAX;
import static io.oriel.bindings.Abi.MPI_MAXLOC;
import static io.oriel.bindings.Abi.MPI_MIN;
import static io.oriel.bindings.Abi.MPI_MINLOC;
import static io.oriel.bindings.Abi.MPI_NO_OP;
import static io.oriel.bindings.Abi.MPI_OFFSET;
import static io.oriel.bindings.Abi.MPI_PACKED;
import static io.oriel.bindings.Abi.MPI_PROD;
import static io.oriel.bindings.Abi.MPI_REAL;
import static io.oriel.bindings.Abi.MPI_REAL4;
import static io.oriel.bindings.Abi.MPI_REAL8;
import static io.oriel.bindings.Abi.MPI_REPLACE;
import static io.oriel.bindings.Abi.MPI_SHORT;
import static io.oriel.bindings.Abi.MPI_SHORT_INT;
import static io.oriel.bindings.Abi.MPI_SIGNED_CHAR;
import static io.oriel.bindings.Abi.MPI_SUM;
import static io.oriel.bindings.Abi.MPI_UINT16_T;
import static io.oriel.bindings.Abi.MPI_UINT32_T;
import static io.oriel.bindings.Abi.MPI_UINT64_T;
import static io.oriel.bindings.Abi.MPI_UINT8_T;
import static io.oriel.bindings.Abi.MPI_UNSIGNED;
import static io.oriel.bindings.Abi.MPI_UNSIGNED_CHAR;
import static io.oriel.bindings.Abi.MPI_UNSIGNED_LONG;
import static io.oriel.bindings.Abi.MPI_UNSIGNED_LONG_LONG;
import static io.oriel.bindings.Abi.MPI_UNSIGNED_SHORT;
import static io.oriel.bindings.Abi.MPI_WCHAR;

import io.oriel.Datatype;
import io.oriel.Op;

/** MPI's predefined operations and datatypes, for 64-bit Linux and gfortran's default kinds. */
final class Predefined {
  private Predefined() {}

  static Op op(long handle) {
    return switch ((int) handle) {
      case MPI_SUM -> Op.SUM;
      case MPI_PROD -> Op.PROD;
      case MPI_MIN -> Op.MIN;
      case MPI_MAX -> Op.MAX;
      case MPI_LAND -> Op.LAND;
      case MPI_LOR -> Op.LOR;
      case MPI_LXOR -> Op.LXOR;
      case MPI_BAND -> Op.BAND;
      case MPI_BOR -> Op.BOR;
      case MPI_BXOR -> Op.BXOR;
      case MPI_MINLOC -> Op.MINLOC;
      case MPI_MAXLOC -> Op.MAXLOC;
      case MPI_REPLACE -> Op.REPLACE;
      case MPI_NO_OP -> Op.NO_OP;
      default ->
          throw new MpiError(MPI_ERR_OP, "%#x is not a predefined operation".formatted(handle));
    };
  }

  static void defineTypes() {
    boolean charIsSigned = !System.getProperty("os.arch", "").equals("aarch64");
    define(charIsSigned ? Datatype.BYTE : Datatype.UNSIGNED_BYTE, MPI_CHAR);
    define(Datatype.BYTE, MPI_BYTE, MPI_PACKED, MPI_SIGNED_CHAR, MPI_INT8_T, MPI_CHARACTER);
    define(Datatype.BYTE, MPI_INTEGER1, MPI_LOGICAL1);
    define(Datatype.BOOLEAN, MPI_C_BOOL, MPI_CXX_BOOL);
    define(Datatype.SHORT, MPI_SHORT, MPI_INT16_T, MPI_INTEGER2, MPI_LOGICAL2);
    define(Datatype.INT, MPI_INT, MPI_INT32_T, MPI_WCHAR, MPI_INTEGER, MPI_INTEGER4);
    define(Datatype.INT, MPI_LOGICAL, MPI_LOGICAL4);
    define(Datatype.LONG, MPI_LONG, MPI_LONG_LONG, MPI_INT64_T, MPI_AINT, MPI_COUNT, MPI_OFFSET);
    define(Datatype.LONG, MPI_INTEGER8, MPI_LOGICAL8);
    define(Datatype.UNSIGNED_BYTE, MPI_UNSIGNED_CHAR, MPI_UINT8_T);
    define(Datatype.UNSIGNED_SHORT, MPI_UNSIGNED_SHORT, MPI_UINT16_T);
    define(Datatype.UNSIGNED_INT, MPI_UNSIGNED, MPI_UINT32_T);
    define(Datatype.UNSIGNED_LONG, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT64_T);
    define(Datatype.FLOAT, MPI_FLOAT, MPI_REAL, MPI_REAL4);
    define(Datatype.DOUBLE, MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8);
    define(Datatype.LONG_DOUBLE, MPI_LONG_DOUBLE);
    define(Datatype.FLOAT_COMPLEX, MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX);
    define(Datatype.FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8);
    define(Datatype.DOUBLE_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX);
    define(Datatype.DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16);
    define(Datatype.LONG_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX);
    define(Datatype.INT_INT, MPI_2INT, MPI_2INTEGER);
    define(Datatype.FLOAT_INT, MPI_FLOAT_INT);
    define(Datatype.FLOAT_FLOAT, MPI_2REAL);
    define(Datatype.DOUBLE_DOUBLE, MPI_2DOUBLE_PRECISION);
    definePair(Datatype.SHORT, Datatype.SHORT_INT, MPI_SHORT_INT);
    definePair(Datatype.LONG, Datatype.LONG_INT, MPI_LONG_INT);
    definePair(Datatype.DOUBLE, Datatype.DOUBLE_INT, MPI_DOUBLE_INT);
    definePair(Datatype.LONG_DOUBLE, Datatype.LONG_DOUBLE_INT, MPI_LONG_DOUBLE_INT);
  }

  private static void define(Datatype datatype, int... handles) {
    for (int handle : handles) {
      define(new MpiType(datatype, datatype, null), handle);
    }
  }

  /** MPI defines it as a struct of a value and an int, which it must therefore match. */
  private static void definePair(Datatype value, Datatype padded, int handle) {
    Datatype.Field index = new Datatype.Field(padded.size() / 2, 1, Datatype.INT);
    define(
        new MpiType(Datatype.struct(new Datatype.Field(0, 1, value), index), padded, padded),
        handle);
  }

  private static void define(MpiType type, int handle) {
    type.name = Abi.typeName(handle);
    type.commit();
    MpiType.HANDLES.predefine(handle, type);
  }
}
