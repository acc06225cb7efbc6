package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Converts to and from {@code sockaddr}. Both families keep family and port in the same place. */
final class SocketAddresses {
  private SocketAddresses() {}

  static long encode(SocketAddress address, Arena arena) {
    InetSocketAddress socket = (InetSocketAddress) address;
    boolean four = socket.getAddress() instanceof Inet4Address;
    MemorySegment struct = arena.allocate(Abi.Sockaddr6.SIZEOF, Long.BYTES);
    struct.set(JAVA_SHORT, Abi.Sockaddr4.SIN_FAMILY, (short) (four ? Abi.AF_INET : Abi.AF_INET6));
    struct
        .asByteBuffer()
        .putShort(Abi.Sockaddr4.SIN_PORT, (short) socket.getPort())
        .put(
            four ? Abi.Sockaddr4.SIN_ADDR : Abi.Sockaddr6.SIN6_ADDR,
            socket.getAddress().getAddress());
    return struct.address();
  }

  static InetSocketAddress decode(long pointer) throws IOException {
    ByteBuffer struct = ByteBuffer.wrap(Native.bytesAt(pointer, Abi.Sockaddr6.SIZEOF));
    int port = struct.getChar(Abi.Sockaddr4.SIN_PORT);
    boolean four =
        struct.order(ByteOrder.nativeOrder()).getShort(Abi.Sockaddr4.SIN_FAMILY) == Abi.AF_INET;
    byte[] host = new byte[four ? 4 : 16];
    struct.get(four ? Abi.Sockaddr4.SIN_ADDR : Abi.Sockaddr6.SIN6_ADDR, host);
    return new InetSocketAddress(InetAddress.getByAddress(host), port);
  }
}
