package io.oriel.engine;

import io.oriel.JobOptions;
import io.oriel.engine.local.LocalMemory;
import io.oriel.engine.local.LocalNetwork;
import io.oriel.engine.window.Windows;
import io.oriel.spi.MappedMemory;
import io.oriel.spi.Observer;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** The transports and observers that one rank has: given in code, or found by ServiceLoader. */
final class Plugins {
  private static final List<String> STANDARD_TRANSPORTS = List.of("shm", "rdma", "tcp");

  private final Map<String, TransportProvider> providers = new LinkedHashMap<>();
  private final List<Observer> observers = new ArrayList<>();
  private final LocalMemory localMemory;

  Plugins(JobOptions options, LocalNetwork localNetwork, LocalMemory localMemory) {
    this.localMemory = localMemory;
    load(TransportProvider.class).forEach(provider -> providers.put(provider.name(), provider));
    providers.put(localNetwork.name(), localNetwork);
    observers.addAll(load(Observer.class));
    for (JobOptions.Plugin plugin : options.plugins()) {
      if (plugin instanceof TransportProvider provider) {
        providers.put(provider.name(), provider);
      }
      if (plugin instanceof Observer observer) {
        observers.add(observer);
      }
    }
  }

  static <T> List<T> load(Class<T> service) {
    return ServiceLoader.load(service, service.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .toList();
  }

  List<Observer> observers() {
    return observers;
  }

  List<String> defaultTransports() {
    List<String> present = STANDARD_TRANSPORTS.stream().filter(providers::containsKey).toList();
    return present.isEmpty() ? List.of(LocalNetwork.NAME) : present;
  }

  List<String> allowedTransports(Settings settings, List<String> defaults) {
    List<String> allowed = settings.names(Setting.TRANSPORT).orElse(defaults);
    Set<String> choices = new LinkedHashSet<>(STANDARD_TRANSPORTS);
    choices.addAll(providers.keySet());
    if (allowed.isEmpty() || !choices.containsAll(allowed)) {
      throw settings.invalid(Setting.TRANSPORT, "a list of " + String.join(", ", choices));
    }
    return allowed;
  }

  TransportProvider provider(String name) throws UnavailableException {
    TransportProvider provider = providers.get(name);
    if (provider == null) {
      throw new UnavailableException("oriel-transport-" + name + " is not on the class path");
    }
    return provider;
  }

  Optional<MappedMemory> mappedMemory(String name) {
    return Optional.ofNullable(providers.get(name)).flatMap(TransportProvider::mappedMemory);
  }

  Windows.Sharing sharing() {
    return providers.keySet().stream()
        .flatMap(name -> mappedMemory(name).map(found -> new Windows.Sharing(name, found)).stream())
        .findFirst()
        .orElseGet(() -> new Windows.Sharing(LocalNetwork.NAME, localMemory));
  }
}
