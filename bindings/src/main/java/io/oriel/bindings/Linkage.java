package io.oriel.bindings;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;

/** Gives C its upcalls, each made when the program first needs it. */
final class Linkage {
  /**
   * By entry. The C, large-count and Fortran forms of a call share one, and so its compiled code.
   */
  private static final Map<String, Long> UPCALLS = new HashMap<>();

  private Linkage() {}

  /** Called through JNI. Returns the upcall to {@link #link}. */
  static long open(long phaseAddress, long warmUpFunction) throws ReflectiveOperationException {
    Lifecycle.connect(phaseAddress, warmUpFunction);
    return upcall(Linkage.class, "link", FunctionDescriptor.of(JAVA_LONG, Native.words(2)));
  }

  /** Returns 0 if there is no such entry. Nothing may be thrown out of an upcall. */
  static synchronized long link(long name, long arity) {
    try {
      String entry = new Text(name, -1).read();
      Long stub = UPCALLS.get(entry);
      if (stub == null) {
        stub =
            upcall(
                Entries.class, entry, FunctionDescriptor.of(JAVA_INT, Native.words((int) arity)));
        UPCALLS.put(entry, stub);
      }
      return stub;
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      System.err.println("oriel: " + e);
      return 0;
    }
  }

  private static long upcall(Class<?> owner, String name, FunctionDescriptor descriptor)
      throws ReflectiveOperationException {
    MethodHandle method = MethodHandles.lookup().findStatic(owner, name, descriptor.toMethodType());
    return Linker.nativeLinker().upcallStub(method, descriptor, Arena.global()).address();
  }
}
