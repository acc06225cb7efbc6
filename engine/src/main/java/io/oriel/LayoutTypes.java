package io.oriel;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.UnionLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Map;

/** Turns memory layouts into type maps. */
final class LayoutTypes {
  private static final Map<Class<?>, Element> ELEMENTS =
      Map.of(
          boolean.class, Element.BOOLEAN,
          byte.class, Element.BYTE,
          short.class, Element.SHORT,
          char.class, Element.CHAR,
          int.class, Element.INT,
          long.class, Element.LONG,
          float.class, Element.FLOAT,
          double.class, Element.DOUBLE,
          MemorySegment.class, Element.UNSIGNED_LONG);

  private LayoutTypes() {}

  static TypeMap map(MemoryLayout layout) {
    TypeMapBuilder builder = new TypeMapBuilder();
    switch (layout) {
      case ValueLayout value -> {
        if (value.byteSize() > 1 && value.order() != ByteOrder.nativeOrder()) {
          throw refused(layout, "its byte order is not the native one");
        }
        return TypeMap.of(requireNonNull(ELEMENTS.get(value.carrier())));
      }
      case SequenceLayout sequence ->
          builder.add(0, sequence.elementCount(), map(sequence.elementLayout()));
      case StructLayout struct -> {
        long offset = 0;
        for (MemoryLayout member : struct.memberLayouts()) {
          builder.add(offset, 1, map(member));
          offset += member.byteSize();
        }
      }
      case PaddingLayout _ -> {}
      case UnionLayout _ -> throw refused(layout, "it is a union; pass the member in use");
    }
    return builder.build().resized(0, layout.byteSize());
  }

  private static OrielException refused(MemoryLayout layout, String reason) {
    return new OrielException(ErrorClass.TYPE, layout + " cannot be a datatype: " + reason);
  }
}
