package io.oriel.spi;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of one rank. A value that cannot be parsed is an ARG error that names it. */
public final class Settings {
  private static final Pattern BYTES = Pattern.compile("(\\d{1,18}) *(?:([kmgt])i?)?b?");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) *(ms|s|m|min|h)?");

  private final Map<Setting, String> values = new EnumMap<>(Setting.class);

  /** Takes values by variable or property name; those not given come from the process. */
  public Settings(Map<String, String> overrides) {
    Set<String> unknown = new HashSet<>(overrides.keySet());
    for (Setting setting : Setting.values()) {
      unknown.removeAll(List.of(setting.variable(), setting.property()));
      Stream.of(
              overrides.get(setting.property()),
              overrides.get(setting.variable()),
              System.getProperty(setting.property()),
              System.getenv(setting.variable()))
          .flatMap(Stream::ofNullable)
          .filter(value -> !value.isBlank())
          .findFirst()
          .ifPresent(value -> values.put(setting, value.strip()));
    }
    if (!unknown.isEmpty()) {
      throw new OrielException(
          ErrorClass.ARG,
          "unknown settings %s; the choices are %s"
              .formatted(unknown, Stream.of(Setting.values()).map(Setting::variable).toList()));
    }
  }

  public Optional<String> text(Setting setting) {
    return Optional.ofNullable(values.get(setting));
  }

  /** Lower-case names, separated by commas or spaces, without repeats. */
  public Optional<List<String>> names(Setting setting) {
    return lowerCase(setting)
        .map(
            text ->
                Pattern.compile("[,\\s]+")
                    .splitAsStream(text)
                    .filter(name -> !name.isEmpty())
                    .distinct()
                    .toList());
  }

  public Optional<Integer> integer(Setting setting, int least, int most) {
    return text(setting)
        .map(
            text -> {
              long value = text.matches("-?\\d{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
              if (value < least || value > most) {
                throw invalid(setting, "a whole number from " + least + " to " + most);
              }
              return (int) value;
            });
  }

  /** A size such as {@code 4096}, {@code 64k} or {@code 2 GiB}; the units are powers of 1024. */
  public Optional<Long> bytes(Setting setting) {
    String expected = "a size such as 4096, 64k or 2g";
    return match(setting, BYTES, expected)
        .map(
            size -> {
              int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
              long count = Long.parseLong(size.group(1));
              if (count > Long.MAX_VALUE >> shift) {
                throw invalid(setting, expected);
              }
              return count << shift;
            });
  }

  /** A time such as {@code 500ms}, {@code 30s} or {@code 5m}; a bare number is seconds. */
  public Optional<Duration> duration(Setting setting) {
    return match(setting, DURATION, "a time such as 500ms, 30s or 5m")
        .map(
            time -> {
              long count = Long.parseLong(time.group(1));
              return switch (Objects.requireNonNullElse(time.group(2), "s")) {
                case "ms" -> Duration.ofMillis(count);
                case "s" -> Duration.ofSeconds(count);
                case "h" -> Duration.ofHours(count);
                default -> Duration.ofMinutes(count);
              };
            });
  }

  /** The error for a value that is not what the setting takes. */
  public OrielException invalid(Setting setting, String expected) {
    return new OrielException(
        ErrorClass.ARG,
        "%s is \"%s\", but must be %s"
            .formatted(setting.variable(), values.get(setting), expected));
  }

  private Optional<String> lowerCase(Setting setting) {
    return text(setting).map(text -> text.toLowerCase(Locale.ROOT));
  }

  private Optional<Matcher> match(Setting setting, Pattern pattern, String expected) {
    return lowerCase(setting)
        .map(
            text -> {
              Matcher matcher = pattern.matcher(text);
              if (!matcher.matches()) {
                throw invalid(setting, expected);
              }
              return matcher;
            });
  }
}
