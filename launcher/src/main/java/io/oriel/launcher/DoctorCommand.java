package io.oriel.launcher;

import io.oriel.OrielException;
import io.oriel.Version;
import io.oriel.engine.control.HostAddress;
import io.oriel.engine.control.ThisHost;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import io.oriel.transport.rdma.Survey;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = "Checks this host, and says which transport a job would get here.")
final class DoctorCommand implements Callable<Integer> {
  private static final List<String> TRANSPORTS = List.of("shm", "rdma", "tcp");
  private static final long MEBIBYTE = 1 << 20;

  /** Less room than this is a container's default, and no choice of anybody's. */
  private static final long LITTLE_SHARED_MEMORY = 256 * MEBIBYTE;

  /** Finds the lines under one heading. */
  private interface Finding {
    List<String> lines() throws IOException;
  }

  private boolean settingsFit = true;

  /** 0 if a job would run here with the present settings. */
  @Override
  public Integer call() {
    Settings settings = new Settings(Map.of()).checked();
    List<String> allowed = settings.names(Setting.TRANSPORT).orElse(TRANSPORTS);
    if (allowed.isEmpty() || !TRANSPORTS.containsAll(allowed)) {
      throw settings.invalid(Setting.TRANSPORT, "a list of " + String.join(", ", TRANSPORTS));
    }
    show("Oriel", () -> List.of(Version.current()));
    show("JDK", () -> List.of(Runtime.version() + " in " + System.getProperty("java.home")));
    show("System", DoctorCommand::system);
    show("Settings", () -> orNone(given(settings)));
    show("Libraries", DoctorCommand::libraries);
    show("Addresses", () -> addresses(settings));
    show("RDMA ports", () -> orNone(Survey.ports()));
    show("memlock", DoctorCommand::memlock);
    show("/dev/shm", DoctorCommand::sharedMemory);
    List<String> working = new ArrayList<>();
    for (String transport : TRANSPORTS) {
      Optional<String> problem = Loopback.problemWith(transport);
      if (problem.isEmpty()) {
        working.add(transport);
      }
      show("Test " + transport, () -> List.of(problem.orElse("ok")));
    }
    List<String> usable = allowed.stream().filter(working::contains).toList();
    System.out.println();
    verdict("on this host alone", usable.stream());
    verdict(
        "across hosts like this",
        usable.stream().filter(name -> settingsFit && !name.equals("shm")));
    return usable.isEmpty() || !settingsFit ? 1 : 0;
  }

  private static void verdict(String where, Stream<String> usable) {
    String outcome =
        usable
            .findFirst()
            .map(name -> "would use " + name)
            .orElse("would not start; mend the above, or change " + Setting.TRANSPORT.variable());
    System.out.println("A job " + where + " " + outcome + ".");
  }

  private static void show(String heading, Finding finding) {
    List<String> lines;
    try {
      lines = finding.lines();
    } catch (IOException e) {
      lines = List.of("cannot be read: " + e);
    }
    for (int i = 0; i < lines.size(); i++) {
      System.out.printf("%-12s%s%n", i == 0 ? heading : "", lines.get(i));
    }
  }

  private static List<String> orNone(List<String> lines) {
    return lines.isEmpty() ? List.of("none") : lines;
  }

  private static List<String> system() {
    return List.of(
        "%s %s on %s; cores for this process: %s"
            .formatted(
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors()));
  }

  private static List<String> given(Settings settings) {
    return Stream.of(Setting.values())
        .flatMap(each -> settings.text(each).map(value -> each.variable() + "=" + value).stream())
        .toList();
  }

  private static List<String> libraries() {
    return List.of(
        library("libibverbs.so.1", "RDMA", "ibverbs-providers"),
        library("librdmacm.so.1", "RDMA", "librdmacm1"),
        library("libpmix.so.2", "Open MPI's mpirun and srun --mpi=pmix", "libpmix2"));
  }

  private static String library(String name, String purpose, String debianPackage) {
    try {
      SymbolLookup _ = SymbolLookup.libraryLookup(name, Arena.global());
      return name + " found";
    } catch (IllegalArgumentException e) {
      return "%s missing; for %s, install it (on Debian: %s) or add it to LD_LIBRARY_PATH"
          .formatted(name, purpose, debianPackage);
    }
  }

  private List<String> addresses(Settings settings) {
    List<String> lines = new ArrayList<>();
    HostAddress.all().forEach(each -> lines.add(each + (each.up() ? "" : " (down)")));
    try {
      ThisHost.chosenAddress(settings)
          .ifPresent(chosen -> lines.add("TCP between hosts uses " + chosen.getHostAddress()));
    } catch (OrielException e) {
      settingsFit = false;
      lines.add(String.valueOf(e.getMessage()));
    }
    return orNone(lines);
  }

  private static List<String> memlock() throws IOException {
    String label = "Max locked memory";
    return Files.readAllLines(Path.of("/proc/self/limits")).stream()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(label.length()).strip().split(" ", 2)[0])
        .map(
            limit ->
                limit.equals("unlimited")
                    ? limit
                    : Long.parseLong(limit) / 1024
                        + " KiB; RDMA pins every window, so set ulimit -l unlimited, or grant IPC_LOCK")
        .toList();
  }

  private static List<String> sharedMemory() throws IOException {
    FileStore store = Files.getFileStore(Path.of("/dev/shm"));
    long free = store.getUsableSpace();
    return List.of(
        "%s MiB free of %s MiB%s"
            .formatted(
                free / MEBIBYTE,
                store.getTotalSpace() / MEBIBYTE,
                free < LITTLE_SHARED_MEMORY
                    ? "; a host's windows must fit here, so enlarge it (in Docker: --shm-size)"
                    : ""));
  }
}
