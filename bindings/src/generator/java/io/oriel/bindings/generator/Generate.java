package io.oriel.bindings.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Takes the module's src/main, and the directory for its output. */
final class Generate {
  private Generate() {}

  public static void main(String[] args) throws IOException {
    Path sources = Path.of(args[0]);
    Path out = Path.of(args[1]);
    List<Constant> constants = Constant.parse(rows(sources.resolve("table/constants.txt")));
    List<Function> functions =
        rows(sources.resolve("table/functions.txt")).stream().map(Function::parse).toList();

    CSources c = new CSources(functions);
    String header = Files.readString(sources.resolve("c/mpi.h.in"));
    write(out.resolve("include/mpi.h"), c.header(header, constants));
    write(out.resolve("c_glue.c"), c.glue());

    FortranSources fortran = new FortranSources(functions);
    String include = Files.readString(sources.resolve("fortran/mpif.h.in"));
    write(out.resolve("include/mpif.h"), FortranSources.include(include, constants));
    write(out.resolve("mpi.f90"), fortran.module());
    write(out.resolve("fortran_glue.c"), fortran.glue());

    write(out.resolve("java/io/oriel/bindings/Abi.java"), JavaSources.constants(constants));
    write(out.resolve("java/io/oriel/bindings/Entries.java"), JavaSources.entries(functions));
  }

  private static List<String> rows(Path table) throws IOException {
    return Files.readString(table)
        .replaceAll("\\R +", " ")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.resolveSibling(""));
    Files.writeString(file, text);
  }
}
