package io.oriel.bindings.generator;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parameter in the table.
 *
 * @param spelling the kind as written
 */
record Parameter(String name, Kind kind, String spelling, boolean array, boolean written) {
  private static final Pattern FORM = Pattern.compile("(?:(\\w+):)?(\\w+)(\\[])?(\\*)?");

  static Parameter parse(String word, int position) {
    Matcher parts = FORM.matcher(word);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not a parameter: " + word);
    }
    Kind kind = Kind.named(parts.group(2));
    return new Parameter(
        parts.group(1) == null ? "arg" + position : parts.group(1),
        kind,
        parts.group(2),
        parts.group(3) != null || kind == Kind.RANGES,
        parts.group(4) != null);
  }

  boolean isPointer() {
    return array || written;
  }

  /** The name in C, where assert is a macro. */
  String cName() {
    return name.equals("assert") ? "assertions" : name;
  }

  String cDeclaration(boolean large) {
    String type = kind == Kind.NAMED ? spelling : large ? kind.largeCType : kind.cType;
    if (kind == Kind.VARARGS) {
      return type;
    } else if (kind == Kind.RANGES) {
      return type + " " + cName() + "[][3]";
    } else if (kind != Kind.VALUE && (isPointer() || kind == Kind.TEXT)) {
      return (written ? "" : "const ") + type + " *" + cName();
    }
    return type + (type.endsWith("*") ? "" : " ") + cName();
  }
}
