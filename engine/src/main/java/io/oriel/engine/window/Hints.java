package io.oriel.engine.window;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.WindowOptions;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** MPI's info keys for windows: their defaults, and the values that each takes. Immutable. */
final class Hints {
  static final String NONCONTIGUOUS = "alloc_shared_noncontig";

  private static final String BOOLEAN = "true|false";

  private record Key(String name, String defaultValue, String pattern, String choices) {
    Key(String name) {
      this(name, "false", BOOLEAN, "true or false");
    }
  }

  private static final List<Key> KEYS =
      List.of(
          new Key(WindowOptions.NO_LOCKS),
          new Key(
              "accumulate_ordering",
              "rar,raw,war,waw",
              "none|[rw]a[rw](,[rw]a[rw])*",
              "none, or a list of rar, raw, war and waw"),
          new Key(
              "accumulate_ops", "same_op_no_op", "same_op(_no_op)?", "same_op or same_op_no_op"),
          new Key("mpi_accumulate_granularity", "0", "\\d+", "a number of bytes"),
          new Key("same_size"),
          new Key("same_disp_unit"),
          new Key(NONCONTIGUOUS),
          new Key(WindowOptions.ACCUMULATE_ON_TARGET));

  private final Map<String, String> values = new LinkedHashMap<>();

  Hints(Map<String, String> given) {
    for (Key key : KEYS) {
      String typed = given.getOrDefault(key.name, key.defaultValue);
      String value = typed.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
      if (!value.matches(key.pattern)) {
        throw new OrielException(
            ErrorClass.INFO_VALUE,
            "%s is \"%s\", but must be %s".formatted(key.name, typed, key.choices));
      }
      values.put(key.name, value);
    }
  }

  boolean isSet(String key) {
    return "true".equals(values.get(key));
  }

  Hints with(String key, boolean value) {
    Map<String, String> changed = new HashMap<>(values);
    changed.put(key, Boolean.toString(value));
    return new Hints(changed);
  }

  Map<String, String> asMap() {
    return Collections.unmodifiableMap(values);
  }
}
