package io.oriel.spi;

/**
 * Threads that never make a program's calls. The engine must tell them from those that could end a
 * wait. What they start belongs to their group too.
 */
public final class ServiceThreads {
  private static final ThreadGroup GROUP = new ThreadGroup("oriel");

  private ServiceThreads() {}

  public static Thread.Builder named(String name) {
    return Thread.ofPlatform().group(GROUP).daemon().name(name);
  }

  public static boolean includes(ThreadGroup group) {
    return GROUP.parentOf(group);
  }
}
