package io.oriel.spi;

import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A figure that the engine or a transport keeps anyway, for observers to read from any thread.
 *
 * @param name lower case with dots, such as {@code verbs.work.requests}
 * @param cumulative whether it only grows
 */
public record Statistic(
    String name,
    String description,
    Map<String, String> labels,
    boolean cumulative,
    LongSupplier value) {}
