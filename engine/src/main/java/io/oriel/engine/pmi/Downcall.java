package io.oriel.engine.pmi;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;

/** Calls a C function that is needed only a few times in a process's life. */
final class Downcall {
  private Downcall() {}

  static Object call(
      SymbolLookup library, String name, FunctionDescriptor signature, Object... arguments) {
    try {
      return Linker.nativeLinker()
          .downcallHandle(library.findOrThrow(name), signature)
          .invokeWithArguments(arguments);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new IllegalStateException("a downcall throws nothing checked", impossible);
    }
  }
}
