package io.oriel.bindings.generator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The constants for Java, and the methods in which upcalls land. */
final class JavaSources {
  private JavaSources() {}

  static String constants(List<Constant> constants) {
    return """
        package io.oriel.bindings;

        final class Abi {
        %s
          private Abi() {}

          /** Empty for a code that is not a predefined class. */
          static String errorText(int code) {
            return switch (code) {
        %s      default -> "";
            };
          }

          static String typeName(int handle) {
        %s    return "";
          }
        }
        """
        .formatted(
            each(constants, _ -> true, "  static final int %1$s = %2$d;\n"),
            each(constants, c -> !c.text().isEmpty(), "      case %1$s -> \"%1$s: %3$s\";\n"),
            each(
                constants,
                c -> c.type().equals("MPI_Datatype"),
                "    if (handle == %1$s) return \"%1$s\";\n"));
  }

  static String entries(List<Function> functions) {
    return """
        package io.oriel.bindings;

        final class Entries {
          private Entries() {}

          static int unsupported(long call, long comm) {
            return Errors.unsupported(new Text(call, -1), comm);
          }
        %s}
        """
        .formatted(
            functions.stream()
                .filter(Function::isInJava)
                .map(JavaSources::entry)
                .collect(joining()));
  }

  private static String each(List<Constant> constants, Predicate<Constant> wanted, String form) {
    return constants.stream()
        .filter(wanted)
        .map(constant -> form.formatted(constant.name(), constant.value(), constant.text()))
        .collect(joining());
  }

  /** Nothing may be thrown out of an upcall. */
  private static String entry(Function function) {
    List<String> parameters = new ArrayList<>(List.of("long in"));
    for (Parameter each : function.shared()) {
      parameters.add("long " + each.cName());
      if (each.kind() == Kind.TEXT) {
        parameters.add("long " + each.cName() + "_length");
      }
    }
    return """

          static int mpi%s(%s) {
            try {
              %s%s(%s);
              return 0;
            } catch (Throwable thrown) {
              return Errors.raise("MPI_%s", %s, %s, thrown);
            }
          }
        """
        .formatted(
            function.name(),
            String.join(", ", parameters),
            function.anyTime() ? "" : "Lifecycle.checkRunning();\n      ",
            function.target(),
            function.parameters().stream()
                .map(JavaSources::argument)
                .filter(argument -> !argument.isEmpty())
                .collect(joining(", ")),
            function.name(),
            subject(function),
            status(function));
  }

  /** The object whose error handler is in force, or null for that of MPI_COMM_SELF. */
  private static String subject(Function function) {
    return function
        .first(Kind.WIN)
        .map(win -> "MpiWindow.HANDLES.find(" + win.cName() + ")")
        .or(() -> function.first(Kind.COMM).map(c -> "MpiComm.HANDLES.find(" + c.cName() + ")"))
        .orElse("null");
  }

  /** The address of the call's status, or 0. */
  private static String status(Function function) {
    return function.parameters().stream()
        .filter(each -> each.kind() == Kind.STATUS)
        .map(Parameter::cName)
        .findFirst()
        .orElse("0");
  }

  private static String argument(Parameter parameter) {
    Kind kind = parameter.kind();
    String name = parameter.cName();
    if (kind.isOnlyInC()) {
      return "";
    } else if (kind == Kind.DIALECT) {
      return "Dialect.isFortran(in)";
    } else if (kind == Kind.TEXT) {
      return "new Text(%s, %s_length)".formatted(name, name);
    } else if (kind == Kind.STATUS) {
      return "Statuses.at(%s)".formatted(name);
    } else if (!parameter.isPointer()) {
      return kind.toJava.formatted(name);
    }
    return "new Cells(\"%s\", %s, %s, %s)%s"
        .formatted(
            parameter.name(),
            name,
            kind.bytes,
            kind == Kind.INDEX ? "Dialect.firstIndex(in)" : "0",
            parameter.array() ? "" : ".required()");
  }
}
