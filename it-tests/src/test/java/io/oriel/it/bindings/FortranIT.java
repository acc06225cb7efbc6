package io.oriel.it.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fortran programs, built with {@code oriel fc}. */
class FortranIT {
  @TempDir Path directory;

  @Test
  void theModuleWithCallbacksAndCHandles() throws Exception {
    passes(Compilers.fortran(directory, "with_module.f90 attribute_in_c.c"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-funderscoring", "-fno-underscoring", "-fsecond-underscore"})
  void theIncludeFileUnderEachOfGfortransSpellings(String spelling) throws Exception {
    passes(Compilers.fortran(directory, spelling + " with_include.f"));
  }

  private static void passes(String program) throws Exception {
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", program))).isEqualTo("ok\n");
  }
}
