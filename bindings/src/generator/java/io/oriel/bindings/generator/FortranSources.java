package io.oriel.bindings.generator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** mpif.h, the module, and the C functions that Fortran calls. */
final class FortranSources {
  private final List<Function> functions;

  FortranSources(List<Function> all) {
    functions = all.stream().filter(Function::isInFortran).toList();
  }

  static String include(String template, List<Constant> constants) {
    return template.replace(
        "@CONSTANTS@",
        constants.stream()
            .map(each -> "      integer, parameter :: %s = %d".formatted(each.name(), each.value()))
            .collect(joining("\n")));
  }

  /** Declares the subroutines that Oriel has. mpif.h declares the functions. */
  String module() {
    StringBuilder text =
        new StringBuilder("module mpi\nimplicit none\ninclude 'mpif.h'\ninterface\n");
    for (Function function : functions) {
      if (!function.isLacking() && function.returnsCode()) {
        text.append(subroutine("MPI_", function)).append(subroutine("PMPI_", function));
      }
    }
    return text
        + """
        subroutine MPI_Sizeof(x, size, ierror) bind(c, name='oriel_sizeof')
        use, intrinsic :: iso_c_binding, only: c_int
        type(*) :: x(..)
        integer(c_int) :: size, ierror
        end subroutine
        end interface
        end module mpi
        """;
  }

  String glue() {
    return "#include \"fortran.h\"\n#include \"local.h\"\n"
        + functions.stream().map(FortranSources::definition).collect(joining());
  }

  private static boolean hasErrorArgument(Function function) {
    return function.returnsCode() && !function.name().equals("Pcontrol");
  }

  private static String subroutine(String prefix, Function function) {
    List<Parameter> parameters = new ArrayList<>(function.shared());
    if (hasErrorArgument(function)) {
      parameters.add(Parameter.parse("ierror:int*", 0));
    }
    return "subroutine %s%s(%s)\n%send subroutine\n"
        .formatted(
            prefix,
            function.name(),
            parameters.stream().map(Parameter::name).collect(joining(", &\n")),
            parameters.stream().map(each -> declaration(each) + "\n").collect(joining()));
  }

  private static String declaration(Parameter parameter) {
    Kind kind = parameter.kind();
    String name = parameter.name();
    if (kind.isBuffer() || (kind == Kind.VALUE && name.equals("baseptr"))) {
      return "!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\ntype(*) :: %s(*)".formatted(name, name);
    } else if (kind == Kind.NAMED) {
      return "external :: " + name;
    }
    return "%s%s :: %s%s"
        .formatted(
            kind == Kind.TEXT ? "character(*)" : kind.fortranType,
            parameter.written() ? "" : ", intent(in)",
            name,
            parameter.array() || kind == Kind.STATUS ? "(*)" : "");
  }

  /** Every argument comes by reference, and the lengths of strings follow all the others. */
  private static String definition(Function function) {
    List<Parameter> parameters = function.shared();
    String signature =
        Stream.of(
                parameters.stream().map(each -> "void *" + each.cName()),
                Stream.of("int *ierror").filter(_ -> hasErrorArgument(function)),
                parameters.stream()
                    .filter(each -> each.kind() == Kind.TEXT)
                    .map(each -> "size_t " + each.cName() + "_length"))
            .flatMap(part -> part)
            .collect(joining(", "));
    String lower = function.name().toLowerCase(Locale.ROOT);
    return "\n%s pmpi_%s_(%s) {\n  %s\n}\nSPELLINGS(%s, %s)\n"
        .formatted(
            function.returnsCode() ? "void" : function.cResult(),
            lower,
            signature.isEmpty() ? "void" : signature,
            body(function),
            lower,
            lower.toUpperCase(Locale.ROOT));
  }

  private static String body(Function function) {
    String sink = hasErrorArgument(function) ? "*ierror =" : function.returnsCode() ? "" : "return";
    if (function.isLacking()) {
      String comm = function.first(Kind.COMM).map(FortranSources::argument).orElse("MPI_COMM_SELF");
      return "%s oriel_unsupported(\"MPI_%s\", (int64_t)%s);"
          .formatted(sink, function.name(), comm);
    }
    List<String> arguments = new ArrayList<>();
    for (Parameter each : function.shared()) {
      arguments.add(argument(each));
      if (each.kind() == Kind.TEXT) {
        arguments.add(each.cName() + "_length");
      }
    }
    return function.isLocal()
        ? "%s local_%s(%s);".formatted(sink, function.name(), String.join(", ", arguments))
        : CSources.upcall(function, sink, "DIALECT_FORTRAN", arguments);
  }

  private static String argument(Parameter parameter) {
    Kind kind = parameter.kind();
    if (kind.isBuffer() || kind == Kind.STATUS) {
      return (kind.isBuffer() ? "c_buffer(" : "c_status(") + parameter.cName() + ")";
    } else if (parameter.isPointer() || kind.fortranType.isEmpty()) {
      return parameter.cName();
    }
    return (kind.fortranType.equals("integer(8)") ? "*(int64_t *)" : "*(int *)")
        + parameter.cName();
  }
}
