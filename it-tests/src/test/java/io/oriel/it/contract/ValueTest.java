package io.oriel.it.contract;

import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.OrielException;
import io.oriel.Status;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Groups and datatypes, which need no job. */
class ValueTest {
  @Test
  void groupOperationsKeepMpisOrder() {
    Group world = Group.world(6);
    Group first = world.include(4, 0, 2);
    Group second = world.include(5, 2, 4, 1);
    assertThat(first.union(second)).isEqualTo(world.include(4, 0, 2, 5, 1));
    assertThat(second.intersection(first))
        .isEqualTo(world.include(2, 4))
        .isNotEqualTo(world.include(4, 2));
    assertThat(second.difference(first)).isEqualTo(world.include(5, 1));
    assertThat(second.exclude(3, 0)).isEqualTo(world.include(2, 4));
    assertThat(first.difference(world)).isEqualTo(Group.EMPTY);
    assertThat(first.translate(0, second)).hasValue(2);
    assertThat(first.translate(1, second)).isEmpty();
    refused(ErrorClass.RANK, () -> first.include(3), 3);
    refused(ErrorClass.RANK, () -> first.include(1, 1), "twice");
  }

  @Test
  void malformedDatatypesAreRefused() {
    Datatype type = Datatype.LONG;
    for (Runnable malformed :
        List.<Runnable>of(
            () -> type.contiguous(-1),
            () -> type.contiguous(Long.MAX_VALUE / 4),
            () -> type.vector(-1, 1, 1),
            () -> type.vector(2, -1, 1),
            () -> type.vector(3, 1, Long.MAX_VALUE / 9),
            () -> type.indexed(new long[2], new long[1]),
            () -> type.subarray(new long[] {4}, new long[] {3}, new long[] {2}),
            () -> type.subarray(new long[] {4}, new long[] {-1}, new long[] {0}),
            () -> Datatype.of(MemoryLayout.unionLayout(JAVA_INT, JAVA_FLOAT)),
            () -> Buffer.of(zeros(8), -1, type))) {
      assertThat(catchThrowableOfType(OrielException.class, malformed::run).errorClass())
          .isIn(ErrorClass.COUNT, ErrorClass.TYPE);
    }
  }

  @Test
  void emptyTypesSelectNothing() {
    Datatype empty = Datatype.INT.vector(3, 0, 2);
    assertThat(empty.size()).isZero();
    assertThat(Buffer.of(MemorySegment.NULL, 5, empty).bytes()).isZero();
    assertThat(new Status(0, 0, 0).count(empty)).isZero();
    refused(ErrorClass.COUNT, () -> new Status(0, 0, 6).count(Datatype.INT), 6);
  }

  @Test
  void aStructAlignsAPairAsItsWiderMember() {
    Datatype.Field last = new Datatype.Field(16, 1, Datatype.INT);
    assertThat(Datatype.struct(new Datatype.Field(0, 2, Datatype.INT_INT), last).extent())
        .isEqualTo(20);
    assertThat(Datatype.struct(new Datatype.Field(0, 1, Datatype.LONG_INT), last).extent())
        .isEqualTo(24);
  }

  @Test
  void aStructAlignsComplexNumbersAndLongDoublesAsCDoes() {
    Map.of(
            Datatype.LONG_DOUBLE, 32L,
            Datatype.FLOAT_COMPLEX, 12L,
            Datatype.DOUBLE_COMPLEX, 24L,
            Datatype.LONG_DOUBLE_COMPLEX, 48L,
            Datatype.LONG_DOUBLE_INT, 48L,
            Datatype.FLOAT_FLOAT, 12L,
            Datatype.DOUBLE_DOUBLE, 24L)
        .forEach(
            (type, extent) -> {
              Datatype.Field last = new Datatype.Field(type.size(), 1, Datatype.BYTE);
              assertThat(Datatype.struct(new Datatype.Field(0, 1, type), last).extent())
                  .as("%s", type)
                  .isEqualTo(extent);
            });
  }
}
