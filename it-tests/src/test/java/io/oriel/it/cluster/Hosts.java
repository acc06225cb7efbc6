package io.oriel.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Hosts made of namespaces. Each has its own name, /etc/hosts and /dev/shm, and an interface eth0
 * on a switch that leads nowhere else. Other files and process ids are shared with the test.
 */
public final class Hosts implements AutoCloseable {
  public static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));

  private static final Duration LIMIT = Duration.ofSeconds(60);
  private static final String PATH = System.getenv("PATH") + ":/usr/sbin:/sbin";

  /** Keeps namespaces alive until its input closes, which it does even if this JVM is killed. */
  private static final List<String> HOLD = List.of("sh", "-c", "echo ready; exec cat");

  private final Path directory;
  private final List<Process> holders = new ArrayList<>();
  private final List<Command> started = new ArrayList<>();
  private final Process hub;

  /** Keeps its files in the given directory, which the caller removes. */
  public Hosts(int count, Path directory) throws Exception {
    List.of("ip", "unshare", "nsenter").forEach(Needs::program);
    this.directory = directory;
    hub = hold(List.of("unshare", AS_ROOT ? "-num" : "-Urnum"));
    for (int host = 0; host < count; host++) {
      holders.add(hold(join(enter(hub), List.of("unshare", "-num"))));
    }
    addNetwork("eth0");
    StringBuilder names = new StringBuilder();
    for (int host = 0; host < count; host++) {
      names.append(address(host) + " " + name(host) + "\n");
    }
    for (int host = 0; host < count; host++) {
      resolve(host, names.toString());
      shell(
          host,
          """
          hostname %s
          mount -t tmpfs tmpfs /dev/shm
          mount --bind '%s' /etc/hosts
          ip link set lo up
          ip address add %s/24 dev eth0
          """
              .formatted(name(host), hostsFile(host), address(host)));
    }
  }

  public static String name(int host) {
    return "node" + host;
  }

  /** The address of eth0. */
  public static String address(int host) {
    return "198.51.100." + (host + 1);
  }

  /** Gives every host one more interface, up but without an address, on a switch of its own. */
  public void addNetwork(String device) throws Exception {
    StringBuilder script = new StringBuilder("ip link add " + device + " up type bridge\n");
    for (int host = 0; host < holders.size(); host++) {
      script.append(
          "ip link add %1$s-%2$d up master %1$s type veth peer name %1$s netns %3$d\n"
              .formatted(device, host, holders.get(host).pid()));
    }
    succeed(builder(join(enter(hub), List.of("sh", "-ec", script.toString()))));
    for (int host = 0; host < holders.size(); host++) {
      shell(host, "ip link set " + device + " up");
    }
  }

  /** Replaces what a host's /etc/hosts says, apart from localhost. */
  public void resolve(int host, String lines) throws IOException {
    Files.writeString(hostsFile(host), "127.0.0.1 localhost\n" + lines + "\n");
  }

  /** Runs in the project's root. The process that starts is the command itself, not a parent. */
  public ProcessBuilder on(int host, String... command) {
    return builder(join(enter(holders.get(host)), List.of(command)));
  }

  /** Starts a command that ends, at the latest, when the hosts are closed. */
  public Command start(ProcessBuilder command) throws IOException {
    started.add(Command.start(command));
    return started.getLast();
  }

  /** Runs a script, which must succeed, and returns its output. */
  public String shell(int host, String script) throws Exception {
    return succeed(on(host, "sh", "-ec", script));
  }

  /** A program that stands in for ssh between these hosts. */
  public Path remoteShell() throws IOException {
    StringBuilder script =
        new StringBuilder("#!/bin/sh\nwhile [ \"${1#-}\" != \"$1\" ]; do shift; done\n");
    script.append("host=$1\nshift\ncase $host in\n");
    for (int host = 0; host < holders.size(); host++) {
      script.append(
          "%s) exec nsenter -n -u -m -t %d sh -c \"$*\" ;;\n"
              .formatted(name(host), holders.get(host).pid()));
    }
    Path file = Files.writeString(directory.resolve("remote-shell"), script + "esac\nexit 255\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  @Override
  public void close() throws IOException {
    for (Command command : started.reversed()) {
      command.close();
    }
    holders.forEach(Process::destroyForcibly);
    hub.destroyForcibly();
  }

  private Path hostsFile(int host) {
    return directory.resolve(name(host) + ".hosts");
  }

  private static Process hold(List<String> unshare) throws IOException {
    Process holder = builder(join(unshare, HOLD)).redirectErrorStream(true).start();
    String said = holder.inputReader(UTF_8).readLine();
    Needs.that("ready".equals(said), "cannot make namespaces: " + said);
    return holder;
  }

  private static List<String> enter(Process holder) {
    return join(
        List.of("nsenter", "-n", "-u", "-m", "-t", Long.toString(holder.pid())),
        join(
            AS_ROOT ? List.of() : List.of("-U", "--preserve-credentials"),
            List.of("env", "-C", Command.ROOT.toString())));
  }

  private static ProcessBuilder builder(List<String> command) {
    ProcessBuilder builder = Command.of(command.toArray(String[]::new));
    builder.environment().put("PATH", PATH);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return builder;
  }

  private static String succeed(ProcessBuilder command) throws Exception {
    Command.Result result = Command.run(command, LIMIT);
    assertThat(result.status()).as("%s: %s", command.command(), result.err()).isZero();
    return result.out();
  }

  private static List<String> join(List<String> first, List<String> second) {
    List<String> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
