package io.oriel.transport.shm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * An open, owner-only file with no name, which therefore goes with its last descriptor and mapping,
 * however the processes end. Peers open it through its creator's /proc/PID/fd.
 */
final class SharedFile implements AutoCloseable {
  /**
   * How a peer finds a file.
   *
   * @param host the creator's {@link Host#identity}
   * @param inode tells the file from another that has since been given the same descriptor
   */
  record Reference(String host, String path, String inode, long bytes) {
    static Reference decode(byte[] encoded) {
      List<String> fields = new String(encoded, UTF_8).lines().toList();
      return new Reference(
          fields.get(0), fields.get(1), fields.get(2), Long.parseLong(fields.get(3)));
    }

    byte[] encode() {
      return String.join("\n", host, path, inode, Long.toString(bytes)).getBytes(UTF_8);
    }
  }

  // These have the same values on x86-64 and aarch64.
  private static final long AT_FDCWD = -100;
  private static final long O_RDWR = 2;
  private static final long O_EXCL = 0x80;
  private static final long O_CLOEXEC = 0x80000;
  private static final long O_PATH = 0x200000;
  private static final long MFD_CLOEXEC = 1;
  private static final long PROT_READ_WRITE = 3;
  private static final long MAP_SHARED = 1;
  private static final long OWNER_READ_WRITE = 0600;

  /** It includes O_DIRECTORY, which differs. */
  private static final long O_TMPFILE =
      System.getProperty("os.arch").equals("aarch64") ? 0x404000 : 0x410000;

  private final long descriptor;
  private final AtomicBoolean closed = new AtomicBoolean();

  private SharedFile(long descriptor) {
    this.descriptor = descriptor;
  }

  /** An empty file that counts against the directory's file system. */
  static SharedFile createIn(Path directory) throws IOException {
    return open(directory, O_TMPFILE | O_EXCL | O_RDWR);
  }

  /** A file on no limited file system, so that its pages can safely be left until they are used. */
  static SharedFile createSparse(long bytes) throws IOException {
    SharedFile file;
    try (Arena arena = Arena.ofConfined()) {
      file =
          new SharedFile(
              Syscall.MEMFD_CREATE.call(arena.allocateFrom("oriel").address(), MFD_CLOEXEC));
    }
    try {
      Syscall.FCHMOD.call(file.descriptor, OWNER_READ_WRITE);
      Syscall.FTRUNCATE.call(file.descriptor, bytes);
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Pins whatever the path now names, and opens it for writing only if it is the right file. */
  static SharedFile open(Reference reference) throws IOException {
    try (SharedFile pinned = open(Path.of(reference.path()), O_PATH)) {
      if (!pinned.inode().equals(reference.inode())
          || Files.size(pinned.ownPath()) != reference.bytes()) {
        throw new IOException(reference.path() + " is no longer the file that was offered");
      }
      return open(pinned.ownPath(), O_RDWR);
    }
  }

  private static SharedFile open(Path path, long flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long name = arena.allocateFrom(path.toString()).address();
      return new SharedFile(
          Syscall.OPENAT.call(AT_FDCWD, name, flags | O_CLOEXEC, OWNER_READ_WRITE));
    }
  }

  Reference reference(String host) throws IOException {
    Path process = Path.of("/proc/self").toRealPath();
    return new Reference(host, process + "/fd/" + descriptor, inode(), Files.size(ownPath()));
  }

  /** Gives the range its pages now, and grows the file to hold it. */
  void reserve(long offset, long bytes) throws IOException {
    Syscall.FALLOCATE.call(descriptor, 0, offset, bytes);
  }

  /** The mapping lasts until the arena closes, whether or not this file is closed first. */
  MemorySegment map(long offset, long bytes, Arena arena) throws IOException {
    long address = Syscall.MMAP.call(0, bytes, PROT_READ_WRITE, MAP_SHARED, descriptor, offset);
    Consumer<MemorySegment> unmap = _ -> Syscall.MUNMAP.attempt(address, bytes, 0);
    try {
      return MemorySegment.ofAddress(address).reinterpret(bytes, arena, unmap);
    } catch (RuntimeException closedArena) {
      unmap.accept(MemorySegment.NULL);
      throw closedArena;
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      Syscall.CLOSE.attempt(descriptor, 0, 0);
    }
  }

  private String inode() throws IOException {
    return Files.getAttribute(ownPath(), "unix:dev")
        + ":"
        + Files.getAttribute(ownPath(), "unix:ino");
  }

  private Path ownPath() {
    return Path.of("/proc/self/fd/" + descriptor);
  }
}
