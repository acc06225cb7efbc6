package io.oriel.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Imports point at the API and never back. A rule that matches no class fails. */
class LayeringTest {
  private static final String API = "io.oriel";
  private static final String SPI = "io.oriel.spi";
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(API);

  @Test
  void theApiStandsAlone() {
    mayUse(API);
  }

  @Test
  void theSeamsKnowOnlyTheApi() {
    mayUse(SPI, API);
  }

  @Test
  void theEngineKnowsNoTransportOrLibrary() {
    mayUse("io.oriel.engine..", API, SPI, "org.slf4j..");
  }

  @Test
  void tcpKnowsOnlyTheSeamsAndNetty() {
    mayUse("io.oriel.transport.tcp..", API, SPI, "org.slf4j..", "io.netty..");
  }

  @Test
  void rdmaKnowsOnlyTheSeamsAndDisni() {
    mayUse("io.oriel.transport.rdma..", API, SPI, "org.slf4j..", "com.ibm.disni..");
  }

  @Test
  void sharedMemoryKnowsOnlyTheSeams() {
    mayUse("io.oriel.transport.shm..", API, SPI, "org.slf4j..");
  }

  @Test
  void monitoringKnowsOnlyTheSeamsAndMicrometer() {
    mayUse(
        "io.oriel.monitoring..",
        API,
        SPI,
        "org.slf4j..",
        "io.micrometer..",
        "io.prometheus..",
        "com.sun.net.httpserver");
  }

  @Test
  void theBindingsKnowOnlyTheApi() {
    mayUse("io.oriel.bindings..", API);
  }

  @Test
  void noTransportKnowsAnotherOrTheEngine() {
    slices().matching("io.oriel.transport.(*)..").should().notDependOnEachOther().check(PRODUCT);
    noClasses()
        .that()
        .resideInAPackage("io.oriel.transport..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.oriel.engine..")
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  /** Beside these, a layer may use itself, the JDK and JSpecify. */
  private static void mayUse(String layer, String... others) {
    Stream<String> always =
        Stream.of(layer, "java..", "javax..", "jdk..", "com.sun.management", "org.jspecify..");
    classes()
        .that()
        .resideInAPackage(layer)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(Stream.concat(always, Stream.of(others)).toArray(String[]::new))
        .check(PRODUCT);
  }
}
