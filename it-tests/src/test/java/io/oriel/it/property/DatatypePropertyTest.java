package io.oriel.it.property;

import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.TypeMap;
import io.oriel.it.contract.Fabric;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Nested datatypes against {@link ModelType}. */
class DatatypePropertyTest {
  @Provide
  Arbitrary<ModelType> types() {
    return ModelType.nested(
        Arbitraries.of(Element.BYTE, Element.SHORT, Element.INT, Element.DOUBLE), 1, 3);
  }

  @Property(seed = "1", tries = 2000)
  void sizeBoundsAndOrderFollowTheTypeMap(@ForAll("types") ModelType model) {
    Datatype type = model.type();
    TypeMap map = type.map();
    List<Long> bytes = new ArrayList<>();
    for (int run = 0; run < map.runCount(); run++) {
      for (long block = 0; block < map.blocks(run); block++) {
        long start = map.offset(run) + block * map.stride(run);
        LongStream.range(start, start + map.blockLength(run)).forEach(bytes::add);
      }
    }
    assertThat(bytes).isEqualTo(model.bytes());
    assertThat(type.size()).isEqualTo(bytes.size());
    assertThat(type.lowerBound()).as("lower bound").isEqualTo(model.lower());
    assertThat(type.extent()).as("extent").isEqualTo(model.extent());
    assertThat(map.firstByte()).isEqualTo(model.firstByte());
    assertThat(map.endByte()).isEqualTo(model.endByte());
    assertThat(map.isDense())
        .isEqualTo(
            model
                .contiguous(2)
                .bytes()
                .equals(LongStream.range(0, 2 * type.size()).boxed().toList()));
  }

  @Property(seed = "2", tries = 500)
  void aBufferMustHoldExactlyTheBytesSelected(@ForAll("types") ModelType model) {
    ModelType three = model.contiguous(3);
    MemorySegment memory = zeros(three.endByte() - three.firstByte());
    long base = -three.firstByte();
    assertThat(new Buffer(memory, base, 3, model.type()).bytes()).isEqualTo(three.bytes().size());
    for (long shifted : new long[] {base - 1, base + 1}) {
      assertThat(
              catchThrowableOfType(
                      OrielException.class, () -> new Buffer(memory, shifted, 3, model.type()))
                  .errorClass())
          .isEqualTo(ErrorClass.BUFFER);
    }
  }

  @Provide
  Arbitrary<List<ModelType>> batches() {
    return types().list().ofMinSize(1).ofMaxSize(30);
  }

  @Property(seed = "3", tries = 30)
  void transfersMoveTheSelectedBytesInOrder(@ForAll("batches") List<ModelType> models) {
    Fabric.of("local")
        .run(
            2,
            world -> {
              for (ModelType model : models) {
                ModelType two = model.contiguous(2);
                long base = -two.firstByte();
                MemorySegment memory = noise(1, two.endByte() + base);
                MemorySegment packed = zeros(two.bytes().size());
                int peer = 1 - world.rank();
                world.sendRecv(
                    peer, 0, new Buffer(memory, base, 2, model.type()), peer, 0, Buffer.of(packed));
                assertBytes(packed, two.pack(memory, base), "packing " + model);
                if (!two.overlaps()) {
                  MemorySegment expected = noise(2, memory.byteSize());
                  memory.copyFrom(expected);
                  two.unpack(packed, expected, base);
                  world.sendRecv(
                      peer,
                      0,
                      Buffer.of(packed),
                      peer,
                      0,
                      new Buffer(memory, base, 2, model.type()));
                  assertBytes(memory, expected, "unpacking " + model);
                }
              }
            });
  }
}
