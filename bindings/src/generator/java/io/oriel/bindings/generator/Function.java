package io.oriel.bindings.generator;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A row of the table.
 *
 * @param large whether it also has a large-count form
 * @param anyTime whether it may be called outside MPI_Init and MPI_Finalize
 */
record Function(
    String name, boolean large, boolean anyTime, String target, List<Parameter> parameters) {

  static Function parse(String row) {
    String[] words = row.strip().split("\\s+", -1);
    return new Function(
        words[0].replace("+c", "").replace("!", ""),
        words[0].contains("+c"),
        words[0].endsWith("!"),
        words[1],
        IntStream.range(2, words.length).mapToObj(i -> Parameter.parse(words[i], i - 1)).toList());
  }

  boolean isLacking() {
    return target.equals("-");
  }

  boolean isLocal() {
    return target.startsWith("local");
  }

  boolean isInJava() {
    return !isLacking() && !isLocal();
  }

  boolean isInFortran() {
    return !name.startsWith("T_") && !name.endsWith("_c") && !name.matches("Status_(c2f|f2c)");
  }

  /** Whether it returns an error code, and not a value. */
  boolean returnsCode() {
    return !target.contains(":");
  }

  String cResult() {
    return returnsCode() ? "int" : target.endsWith("double") ? "double" : "MPI_Aint";
  }

  /** The parameters of both C and Fortran. */
  List<Parameter> shared() {
    return parameters.stream()
        .filter(each -> !each.kind().isOnlyInC() && each.kind() != Kind.DIALECT)
        .toList();
  }

  /** The first parameter of a kind that is passed by value. */
  Optional<Parameter> first(Kind kind) {
    return parameters.stream().filter(each -> each.kind() == kind && !each.isPointer()).findFirst();
  }
}
