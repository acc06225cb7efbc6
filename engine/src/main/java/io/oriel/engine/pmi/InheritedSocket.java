package io.oriel.engine.pmi;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;

/**
 * A blocking socket known only by its descriptor, which Java cannot open. Unlike read and write,
 * recv and send refuse a descriptor that has come to be some file. The JVM's signal handlers
 * restart both.
 */
final class InheritedSocket {
  private static final FunctionDescriptor TRANSFER =
      FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

  private final int descriptor;

  InheritedSocket(int descriptor) {
    this.descriptor = descriptor;
  }

  InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
          MemorySegment buffer = arena.allocate(length);
          int count = transfer("recv", buffer);
          MemorySegment.copy(buffer, JAVA_BYTE, 0, bytes, offset, count);
          return count == 0 && length > 0 ? -1 : count;
        }
      }
    };
  }

  OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
          MemorySegment rest = arena.allocateFrom(JAVA_BYTE, bytes).asSlice(offset, length);
          while (rest.byteSize() > 0) {
            rest = rest.asSlice(transfer("send", rest));
          }
        }
      }
    };
  }

  private int transfer(String function, MemorySegment buffer) throws IOException {
    long count =
        (long)
            Downcall.call(
                Linker.nativeLinker().defaultLookup(),
                function,
                TRANSFER,
                descriptor,
                buffer,
                buffer.byteSize(),
                0);
    if (count < 0) {
      throw new IOException(
          "PMI_FD=%d is not a connected socket; whatever stands between the launcher and java must pass that descriptor on"
              .formatted(descriptor));
    }
    return (int) count;
  }
}
