/* Starts a JVM inside the program, and leaves the process otherwise as it found it. */
#define _GNU_SOURCE
#include "jvm.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <jni.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CREATOR_STACK_BYTES = 8 << 20, OWN_OPTIONS = 4 };
static const rlim_t MAX_MAIN_STACK_BYTES = (rlim_t)1 << 40;

typedef oriel_entry (*linker)(int64_t name, int64_t arity);

atomic_int oriel_phase;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static linker link_in_java;

static _Noreturn void die(const char *what, const char *detail) {
  fprintf(stderr, "oriel: cannot start the JVM: %s%s\n", what, detail);
  exit(1);
}

/* The nearest bin/oriel above this library, in a checkout or a distribution. */
static char *find_script(void) {
  Dl_info library;
  char *directory = dladdr(&once, &library) ? realpath(library.dli_fname, NULL) : NULL;
  for (char *slash; directory && (slash = strrchr(directory, '/'));) {
    char *script;
    *slash = '\0';
    if (asprintf(&script, "%s/bin/oriel", directory) < 0) break;
    if (access(script, X_OK) == 0) {
      free(directory);
      return script;
    }
    free(script);
  }
  die("there is no bin/oriel above libmpi_abi.so; start the program with oriel exec", "");
}

/* Lines: the path of libjvm.so, then the JVM's options. */
static char *describe_jvm(void) {
  const char *given = getenv("LIBMPI_ABI_JVM");
  if (given) return strdup(given);

  char *command[] = {find_script(), "jvm", NULL}, *text = NULL;
  size_t capacity = 0;
  int ends[2];
  pid_t child;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
      posix_spawn(&child, command[0], &actions, NULL, command, environ)) {
    die("cannot run ", command[0]);
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  FILE *output = fdopen(ends[0], "r");
  if (!output || getdelim(&text, &capacity, '\0', output) <= 0) die("no answer from ", command[0]);
  fclose(output);
  waitpid(child, NULL, 0);
  free(command[0]);
  return text;
}

/* What follows the last of an option in a list, or else the earlier value. */
static const char *last_value(const char *option, const char *list, const char *earlier) {
  for (const char *at = list; at && (at = strstr(at, option));) earlier = at += strlen(option);
  return earlier;
}

/*
 * Whether the setting is above zero, with the precedence of Settings.java. That checks its form
 * later, when it is too late for JVM options.
 */
static bool warms_up(const char *description) {
  static const char *const spellings[] = {"-DORIEL_WARM_UP=", "-Doriel.warm.up="};
  const char *limit = getenv("ORIEL_WARM_UP");
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
    limit = last_value(spellings[i], getenv("JAVA_TOOL_OPTIONS"), limit);
    limit = last_value(spellings[i], description, limit);
    limit = last_value(spellings[i], getenv("_JAVA_OPTIONS"), limit);
  }
  return limit && isdigit((unsigned char)limit[strspn(limit, " \t0.")]);
}

/* On a thread of its own, whose floating-point modes the JVM's threads inherit. */
static void *create_jvm(void *description) {
  fesetenv(FE_DFL_ENV);
  JavaVMOption *options = calloc(strlen(description) + OWN_OPTIONS, sizeof *options);
  if (!options) die("out of memory", "");
  int count = 0;
  /* SIGINT, SIGTERM and SIGHUP stay the program's. */
  options[count++].optionString = "-Xrs";
  /*
   * Unless a launcher is named, HotSpot cuts the main thread's stack to the size of a Java one.
   * The engine knows a rank that can warm up by this name.
   */
  options[count++].optionString = "-Dsun.java.launcher=oriel";
  if (warms_up(description)) {
    /* The JIT would leave out the branches that the warm-up misses, and start afresh on meeting one. */
    options[count++].optionString = "-XX:PerMethodTrapLimit=0";
    options[count++].optionString = "-XX:PerBytecodeTrapLimit=0";
  }
  char *rest, *path = strtok_r(description, "\n", &rest);
  for (char *line; (line = strtok_r(NULL, "\n", &rest));) options[count++].optionString = line;

  void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  __typeof__(JNI_CreateJavaVM) *create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
  if (!create) die("", dlerror());
  JavaVM *vm;
  JNIEnv *env;
  JavaVMInitArgs arguments = {.version = JNI_VERSION_21, .nOptions = count, .options = options};
  if (create(&vm, (void **)&env, &arguments) != JNI_OK) die("it refused its options", "");
  free(options);

  jclass linkage = (*env)->FindClass(env, "io/oriel/bindings/Linkage");
  jmethodID open = linkage ? (*env)->GetStaticMethodID(env, linkage, "open", "(JJ)J") : NULL;
  jlong phase = (jlong)&oriel_phase, warm_up = (jlong)oriel_warm_up;
  jlong stub = open ? (*env)->CallStaticLongMethod(env, linkage, open, phase, warm_up) : 0;
  if ((*env)->ExceptionCheck(env)) {
    (*env)->ExceptionDescribe(env);
    die("Oriel's classes did not load", "");
  }
  link_in_java = (linker)stub;
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

/*
 * A thread joins the JVM with its first upcall, and gets guard pages at its stack's limit. An
 * unlimited main stack would get them at the end of the C heap.
 */
static void attach_caller(void) {
  struct rlimit usual, bounded;
  getrlimit(RLIMIT_STACK, &usual);
  bounded = usual;
  if (bounded.rlim_cur > MAX_MAIN_STACK_BYTES) bounded.rlim_cur = MAX_MAIN_STACK_BYTES;
  setrlimit(RLIMIT_STACK, &bounded);
  link_in_java((int64_t) "unsupported", 2);
  setrlimit(RLIMIT_STACK, &usual);
}

static void start(void) {
  /* The JVM would switch the whole process to the environment's locale. */
  char *locale = strdup(setlocale(LC_ALL, NULL)), *description = describe_jvm();
  /* HotSpot's default is SIGUSR2, which batch jobs use. */
  char suspend_signal[12];
  snprintf(suspend_signal, sizeof suspend_signal, "%d", SIGRTMAX - 3);
  setenv("_JAVA_SR_SIGNUM", suspend_signal, 0);
  pthread_t creator;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, CREATOR_STACK_BYTES);
  if (!locale || !description || pthread_create(&creator, &attributes, create_jvm, description)) {
    die("out of memory or threads", "");
  }
  pthread_join(creator, NULL);
  pthread_attr_destroy(&attributes);
  attach_caller();
  setlocale(LC_ALL, locale);
  free(locale);
  /* Output goes to a launcher's pipe, and a rank that is ended must not lose whole lines. */
  fflush(stdout);
  setvbuf(stdout, NULL, _IOLBF, 0);
}

oriel_entry oriel_link(const char *name, int arity) {
  pthread_once(&once, start);
  oriel_entry entry = link_in_java((int64_t)name, arity);
  if (!entry) die("libmpi_abi.so does not match Oriel's jars, which lack ", name);
  return entry;
}

int oriel_unsupported(const char *call, int64_t comm) {
  static _Atomic oriel_entry slot;
  return ((int (*)(int64_t, int64_t))oriel_cached(&slot, "unsupported", 2))((int64_t)call, comm);
}
