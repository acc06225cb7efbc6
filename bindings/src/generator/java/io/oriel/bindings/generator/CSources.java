package io.oriel.bindings.generator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** mpi.h, and the C functions that it declares. */
final class CSources {
  /** A function's name without its prefix, and the rest of its definition. */
  private record Definition(String result, String name, String parameters, String body) {
    String prototype(String prefix) {
      return "%s %s%s(%s)".formatted(result, prefix, name, parameters);
    }
  }

  private final List<Definition> definitions = new ArrayList<>();

  CSources(List<Function> functions) {
    for (Function function : functions) {
      define(function, false);
      if (function.large()) {
        define(function, true);
      }
    }
    handles().forEach(this::defineConversions);
  }

  String header(String template, List<Constant> constants) {
    Stream<String> typedefs =
        handles().map(type -> "typedef struct MPI_ABI_%s *%s;".formatted(type.substring(4), type));
    Stream<String> prototypes =
        definitions.stream()
            .flatMap(
                each -> Stream.of(each.prototype("MPI_") + ";", each.prototype("PMPI_") + ";"));
    return template
        .replace("@HANDLES@", typedefs.collect(joining("\n")))
        .replace("@CONSTANTS@", constants.stream().map(CSources::macro).collect(joining("\n")))
        .replace("@FUNCTIONS@", prototypes.collect(joining("\n")));
  }

  String glue() {
    StringBuilder text = new StringBuilder("#include \"local.h\"\n");
    for (Definition each : definitions) {
      text.append(
          """

          %s {
            %s
          }
          %s __attribute__((weak, alias("PMPI_%s")));
          """
              .formatted(each.prototype("PMPI_"), each.body, each.prototype("MPI_"), each.name));
    }
    return text.toString();
  }

  /** Statements that give {@code sink} the result of an upcall; it takes only 64-bit integers. */
  static String upcall(Function function, String sink, String dialect, List<String> arguments) {
    int arity = 1 + arguments.size();
    return "static _Atomic oriel_entry slot;\n  %s ((int (*)(%s))oriel_cached(&slot, \"%s\", %d))(%s%s);"
        .formatted(
            sink,
            String.join(", ", Collections.nCopies(arity, "int64_t")),
            "mpi" + function.name(),
            arity,
            dialect,
            arguments.stream().map(each -> ", (int64_t)" + each).collect(joining()));
  }

  private void define(Function function, boolean large) {
    String name = function.name() + (large ? "_c" : "");
    String parameters =
        function.parameters().stream()
            .filter(each -> each.kind() != Kind.DIALECT)
            .map(each -> each.cDeclaration(large))
            .collect(joining(", "));
    definitions.add(
        new Definition(
            function.cResult(),
            name,
            parameters.isEmpty() ? "void" : parameters,
            body(function, name, large)));
  }

  private static String body(Function function, String name, boolean large) {
    if (name.startsWith("T_")) {
      // The tool interface invokes no error handler.
      return "return MPI_ERR_UNSUPPORTED_OPERATION;";
    } else if (function.isLacking()) {
      return "return oriel_unsupported(\"MPI_%s\", (int64_t)%s);"
          .formatted(name, function.first(Kind.COMM).map(Parameter::cName).orElse("MPI_COMM_SELF"));
    }
    List<String> arguments = new ArrayList<>();
    for (Parameter each : function.shared()) {
      arguments.add(each.cName());
      if (each.kind() == Kind.TEXT) {
        arguments.add("-1");
      }
    }
    return function.isLocal()
        ? "return local_%s(%s);".formatted(name, String.join(", ", arguments))
        : upcall(function, "return", large ? "DIALECT_LARGE" : "DIALECT_C", arguments);
  }

  /** A handle is the same small integer in both languages. */
  private void defineConversions(String type) {
    String stem = type.equals("MPI_Datatype") ? "Type" : type.substring(4);
    for (String suffix : List.of("_toint", "_c2f")) {
      definitions.add(
          new Definition("int", stem + suffix, type + " handle", "return (int)(intptr_t)handle;"));
    }
    for (String suffix : List.of("_fromint", "_f2c")) {
      definitions.add(
          new Definition(
              type, stem + suffix, "int handle", "return (" + type + ")(intptr_t)handle;"));
    }
  }

  private static Stream<String> handles() {
    return Stream.of(Kind.values()).filter(Kind::definesHandle).map(kind -> kind.cType);
  }

  private static String macro(Constant constant) {
    String value =
        constant.type().equals("int")
            ? (constant.value() < 0 ? "(%d)" : "%d").formatted(constant.value())
            : "((%s)%#x)".formatted(constant.type(), constant.value());
    return "#define " + constant.name() + " " + value;
  }
}
