package io.oriel.it.support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** Skips a test whose tools are missing, except in CI, where that is a failure. */
public final class Needs {
  private Needs() {}

  public static void that(boolean present, String missing) {
    if (!present && "true".equals(System.getenv("CI"))) {
      throw new AssertionError("cannot run in CI: " + missing);
    }
    Assumptions.assumeTrue(present, missing);
  }

  public static void program(String name) {
    String path = System.getenv("PATH") + ":/usr/sbin:/sbin";
    that(
        Pattern.compile(":")
            .splitAsStream(path)
            .anyMatch(d -> Files.isExecutable(Path.of(d, name))),
        name + " is not installed; bin/run-tests installs it");
  }
}
