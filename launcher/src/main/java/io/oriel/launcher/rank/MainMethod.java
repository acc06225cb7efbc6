package io.oriel.launcher.rank;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Calls a class's main method as {@code java} does: static or not, with arguments or without. */
final class MainMethod {
  private MainMethod() {}

  /** Throws what the program threw. */
  static void invoke(String className, String[] args) throws Throwable {
    Class<?> type = load(className);
    Method main =
        find(type, String[].class)
            .or(() -> find(type))
            .orElseThrow(() -> new LaunchException("class " + className + " has no main method"));
    main.setAccessible(true);
    try {
      Object receiver = Modifier.isStatic(main.getModifiers()) ? null : instantiate(type);
      main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }

  private static Class<?> load(String className) {
    try {
      return Class.forName(className, false, MainMethod.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LaunchException("class " + className + " is not on the class path; check -cp");
    }
  }

  private static Optional<Method> find(Class<?> type, Class<?>... parameters) {
    Stream<Method> declared =
        Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
            .flatMap(owner -> Stream.of(owner.getDeclaredMethods()));
    return Stream.concat(declared, Stream.of(type.getMethods()))
        .filter(
            method ->
                method.getName().equals("main")
                    && method.getReturnType() == void.class
                    && !Modifier.isPrivate(method.getModifiers())
                    && Arrays.equals(method.getParameterTypes(), parameters))
        .findFirst();
  }

  private static Object instantiate(Class<?> type) throws ReflectiveOperationException {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (NoSuchMethodException | InstantiationException e) {
      throw new LaunchException(
          "the main method of %s is not static, so the class needs a constructor without parameters"
              .formatted(type.getName()));
    }
  }
}
