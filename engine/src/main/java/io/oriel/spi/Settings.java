package io.oriel.spi;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of one rank. A value that cannot be parsed is an ARG error that names it. */
public final class Settings {
  /** A user's word for a network: an interface's name, an address, or a subnet. */
  public record Network(String word) {
    public boolean includes(String interfaceName, InetAddress address) {
      if (word.equalsIgnoreCase(interfaceName)) {
        return true;
      }
      String[] parts = word.split("/", 2);
      try {
        byte[] base = InetAddress.ofLiteral(parts[0]).getAddress();
        int width = base.length * Byte.SIZE;
        int prefix = parts.length == 1 ? width : Integer.parseUnsignedInt(parts[1]);
        BigInteger difference =
            new BigInteger(1, base).xor(new BigInteger(1, address.getAddress()));
        return base.length == address.getAddress().length
            && prefix >= 0
            && difference.bitLength() <= width - prefix;
      } catch (IllegalArgumentException noAddress) {
        return false;
      }
    }
  }

  private static final String NUMBER = "(\\d{1,19}(?:\\.\\d{1,9})?) *";
  private static final Pattern BYTES = Pattern.compile(NUMBER + "(?:([kmgt])i?)?(?:b|bytes?)?");
  private static final Pattern DURATION =
      Pattern.compile(NUMBER + "(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)?");

  /** Environment modules set these for whatever they install. */
  private static final Set<String> INSTALLATION = Set.of("ORIEL_HOME", "ORIEL_VERSION");

  /** What Kubernetes adds to a service's name, in the variables that it gives every pod. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile("ORIEL(_\\w+)?_(SERVICE_(HOST|PORT(_\\w+)?)|PORT_\\d+_(TCP|UDP|SCTP)\\w*)");

  private final Map<Setting, String> values = new EnumMap<>(Setting.class);

  /**
   * Takes values by variable or property name; those not given come from the process. An empty one
   * stands for the default.
   */
  public Settings(Map<String, String> overrides) {
    this(overrides, System.getProperties(), System.getenv());
  }

  Settings(Map<String, String> overrides, Properties properties, Map<String, String> environment) {
    Map<String, String> fromProperties = new HashMap<>();
    for (String name : properties.stringPropertyNames()) {
      if (name.startsWith("oriel.") || name.startsWith("ORIEL_")) {
        fromProperties.put(name, properties.getProperty(name, ""));
      }
    }
    Map<String, String> fromEnvironment = new HashMap<>(environment);
    fromEnvironment.entrySet().removeIf(entry -> !isOurs(entry.getKey(), entry.getValue()));
    List.of(overrides, fromProperties, fromEnvironment).forEach(this::addWhereUnset);
  }

  /** A service named oriel-metrics even gives ORIEL_METRICS_PORT, as tcp://HOST:PORT. */
  private static boolean isOurs(String variable, String value) {
    return variable.startsWith("ORIEL_")
        && !INSTALLATION.contains(variable)
        && !SERVICE_LINK.matcher(variable).matches()
        && !(variable.endsWith("_PORT") && value.matches("(tcp|udp|sctp)://.*"));
  }

  private void addWhereUnset(Map<String, String> given) {
    Set<String> unknown = new TreeSet<>(given.keySet());
    for (Setting setting : Setting.values()) {
      for (String name : List.of(setting.property(), setting.variable())) {
        unknown.remove(name);
        String value = given.get(name);
        if (value != null) {
          values.putIfAbsent(setting, value.strip());
        }
      }
    }
    if (!unknown.isEmpty()) {
      Function<Setting, String> spelling =
          unknown.iterator().next().startsWith("oriel.") ? Setting::property : Setting::variable;
      throw new OrielException(
          ErrorClass.ARG,
          "unknown %s %s; the choices are %s"
              .formatted(
                  unknown.size() == 1 ? "setting" : "settings",
                  String.join(", ", unknown),
                  String.join(", ", Stream.of(Setting.values()).map(spelling).sorted().toList())));
    }
  }

  /** Throws for any value of the wrong form, whether or not this job would come to use it. */
  public Settings checked() {
    for (Setting setting : values.keySet()) {
      Object _ =
          switch (setting) {
            case METRICS_PORT -> integer(setting, 1, 65_535);
            case JOIN_TIMEOUT, WAIT_WARNING, WARM_UP -> duration(setting);
            case FAILURE_TIMEOUT -> Safeguards.failureTimeout(this);
            case TLS -> Safeguards.tls(this);
            case RDMA_MAX_MESSAGE, RDMA_MAX_REGION, RDMA_MAX_REGISTERED -> bytes(setting);
            // Whatever these name can be checked only where it is looked up.
            case RANK, SIZE, TRANSPORT, COORDINATOR, SECRET_FILE, NETWORK, RDMA_DEVICE, REPORT ->
                text(setting);
          };
    }
    return this;
  }

  public Optional<String> text(Setting setting) {
    return Optional.ofNullable(values.get(setting)).filter(value -> !value.isEmpty());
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

  /** Best first; none if the setting is not set. */
  public List<Network> networks(Setting setting) {
    return names(setting).orElse(List.of()).stream().map(Network::new).toList();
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

  /** A size such as {@code 4096}, {@code 64k} or {@code 1.5 GiB}; the units are powers of 1024. */
  public Optional<Long> bytes(Setting setting) {
    String expected = "a size such as 4096, 64k or 2g";
    return match(setting, BYTES, expected)
        .map(
            size -> {
              int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
              return scale(size, 1L << shift).orElseThrow(() -> invalid(setting, expected));
            });
  }

  /** A time such as {@code 500ms}, {@code 30s} or {@code 5m}; a bare number is seconds. */
  public Optional<Duration> duration(Setting setting) {
    String expected = "a time such as 500ms, 30s or 5m";
    return match(setting, DURATION, expected)
        .map(
            time -> {
              String unit = Objects.requireNonNullElse(time.group(2), "s");
              Duration one =
                  switch (unit.charAt(0)) {
                    case 's' -> Duration.ofSeconds(1);
                    case 'h' -> Duration.ofHours(1);
                    default -> unit.equals("ms") ? Duration.ofMillis(1) : Duration.ofMinutes(1);
                  };
              return Duration.ofNanos(
                  scale(time, one.toNanos()).orElseThrow(() -> invalid(setting, expected)));
            });
  }

  /** The error for a value that is not what the setting takes. */
  public OrielException invalid(Setting setting, String expected) {
    return new OrielException(
        ErrorClass.ARG,
        "%s is \"%s\", but must be %s"
            .formatted(setting.variable(), values.get(setting), expected));
  }

  /** The number in the first group times the unit, rounded down; empty if that overflows. */
  private static Optional<Long> scale(Matcher number, long unit) {
    BigInteger product =
        new BigDecimal(number.group(1)).multiply(BigDecimal.valueOf(unit)).toBigInteger();
    return product.bitLength() < Long.SIZE ? Optional.of(product.longValue()) : Optional.empty();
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
