package io.oriel.bindings.generator;

import java.util.ArrayList;
import java.util.List;

/**
 * A constant in the table.
 *
 * @param type a C type
 * @param text an error class's description; otherwise empty
 */
record Constant(String name, int value, String type, String text) {
  static List<Constant> parse(List<String> lines) {
    List<Constant> constants = new ArrayList<>();
    String section = "";
    for (String line : lines) {
      if (line.startsWith("@ ")) {
        section = line.substring(2);
      } else if (section.equals("error")) {
        String[] words = line.split(" ", 3);
        constants.add(new Constant("MPI_" + words[0], Integer.decode(words[1]), "int", words[2]));
      } else {
        for (String word : line.split(" ", -1)) {
          String[] sides = word.split("=", 2);
          constants.add(new Constant("MPI_" + sides[0], Integer.decode(sides[1]), section, ""));
        }
      }
    }
    return constants;
  }
}
