package io.oriel;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Choices made in code, which take precedence over system properties and the environment.
 *
 * @param settings values by setting name, such as {@code ORIEL_TRANSPORT}
 * @param plugins instances of the {@code io.oriel.spi} types {@code Observer} and {@code
 *     TransportProvider}, used beside those that ServiceLoader finds
 */
public record JobOptions(Map<String, String> settings, List<Plugin> plugins) {
  /** Something that extends a job. */
  public interface Plugin {}

  public JobOptions {
    settings = Map.copyOf(settings);
    plugins = List.copyOf(plugins);
  }

  public static JobOptions defaults() {
    return new JobOptions(Map.of(), List.of());
  }

  /** The transports to try, in order, such as {@code "rdma,tcp"}. */
  public JobOptions withTransport(String list) {
    return withSetting("ORIEL_TRANSPORT", list);
  }

  public JobOptions withSetting(String name, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(name, value);
    return new JobOptions(changed, plugins);
  }

  public JobOptions with(Plugin plugin) {
    return new JobOptions(settings, Stream.concat(plugins.stream(), Stream.of(plugin)).toList());
  }
}
