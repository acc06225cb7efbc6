package io.oriel.engine.memory;

import org.slf4j.LoggerFactory;

/**
 * Whether {@link VectorSums} can be used; found out at the first long sum.
 *
 * <p>Naming jdk.incubator.vector on the command line prints a warning and rules out the JVM's AOT
 * cache. So bin/oriel instead exports the JDK's own loader of optional modules to this class.
 */
final class VectorModule {
  private static final String NAME = "jdk.incubator.vector";

  static final boolean IS_LOADED = ModuleLayer.boot().findModule(NAME).isPresent() || load();

  private VectorModule() {}

  private static boolean load() {
    try {
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, NAME);
      return true;
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(VectorModule.class).debug("sums are not vectorised", e);
      return false;
    }
  }
}
