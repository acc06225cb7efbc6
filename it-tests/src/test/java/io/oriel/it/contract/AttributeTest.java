package io.oriel.it.contract;

import static io.oriel.LockMode.SHARED;
import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.it.contract.Checks.assertNames;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.AttributeKey;
import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.ErrorHandler;
import io.oriel.Flavor;
import io.oriel.MemoryModel;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** What a window or communicator carries: attributes, hints, a name and an error handler. */
class AttributeTest {
  @Contract
  void predefinedAttributesDescribeEachFlavor(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          long bytes = 16L + 8L * world.rank();
          WindowOptions options = WindowOptions.defaults().withDisplacementUnit(4);
          describes(fabric.allocate(world, bytes, options), Flavor.ALLOCATED, bytes, 4);
          describes(world.allocateSharedWindow(bytes, options), Flavor.SHARED, bytes, 4);
          describes(fabric.create(world, nativeCopy(zeros(bytes))), Flavor.CREATED, bytes, 1);
          describes(fabric.dynamic(world), Flavor.DYNAMIC, 0, 1);
        });
  }

  private static void describes(Window window, Flavor flavor, long bytes, int unit) {
    assertThat(window.attribute(AttributeKey.FLAVOR)).contains(flavor);
    assertThat(window.attribute(AttributeKey.SIZE)).contains(bytes);
    assertThat(window.attribute(AttributeKey.DISPLACEMENT_UNIT)).contains(unit);
    assertThat(window.attribute(AttributeKey.MODEL)).contains(MemoryModel.UNIFIED);
    assertThat(window.attribute(AttributeKey.BASE)).contains(window.local());
    assertThat(window.local().byteSize()).isEqualTo(bytes);
    assertThat(window.refusals()).isEmpty();
    refused(ErrorClass.KEYVAL, () -> window.setAttribute(AttributeKey.SIZE, 1L), "SIZE");
    refused(ErrorClass.KEYVAL, () -> window.deleteAttribute(AttributeKey.BASE), "BASE");
    window.free();
  }

  @Contract
  void theDeleteCallbackRunsOnReplaceDeleteCloseAndFree(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          List<String> log = new ArrayList<>();
          AttributeKey<String> key =
              AttributeKey.<String, List<String>>create(
                  "colour",
                  (value, _) -> Optional.of(value),
                  (value, state) -> state.add(value),
                  log);
          Window first = fabric.allocate(world, 8);
          Window second = fabric.allocate(world, 8);
          first.deleteAttribute(key);
          first.setAttribute(key, "red");
          assertThat(first.attribute(key)).contains("red");
          assertThat(second.attribute(key)).isEmpty();
          assertThat(first.attribute(AttributeKey.create("colour"))).isEmpty();
          first.setAttribute(key, "green");
          first.deleteAttribute(key);
          assertThat(first.attribute(key)).isEmpty();
          assertThat(log).containsExactly("red", "green");
          first.setAttribute(key, "blue");
          second.setAttribute(key, "black");
          first.free();
          second.close();
          second.close();
          assertThat(log).containsExactly("red", "green", "blue", "black");
        });
  }

  @Contract
  void callbacksMayCallOrielAndAThrowingOneKeepsTheValue(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          RuntimeException veto = new IllegalStateException("still in use");
          AtomicBoolean vetoes = new AtomicBoolean(true);
          AttributeKey<Long> key =
              AttributeKey.<Long, Thread>create(
                  "guarded",
                  (_, _) -> Optional.empty(),
                  (value, owner) -> {
                    assertThat(Thread.currentThread()).isSameAs(owner);
                    assertThat(world.allReduce(Op.SUM, value)).isEqualTo(2);
                    if (vetoes.get()) {
                      throw veto;
                    }
                  },
                  Thread.currentThread());
          window.setAttribute(key, 1L);
          assertThatThrownBy(() -> window.setAttribute(key, 2L)).isSameAs(veto);
          assertThatThrownBy(() -> window.deleteAttribute(key)).isSameAs(veto);
          assertThat(window.attribute(key)).contains(1L);
          vetoes.set(false);
          window.free();
        });
  }

  @Contract
  void hintsInForceCanBeReadAndNoLocksChanged(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window =
              fabric.allocate(world, 8, WindowOptions.defaults().withInfo("colour", "red"));
          assertThat(window.info())
              .doesNotContainKey("colour")
              .containsEntry("no_locks", "false")
              .containsEntry("accumulate_ordering", "rar,raw,war,waw")
              .containsEntry("accumulate_ops", "same_op_no_op")
              .containsEntry("mpi_accumulate_granularity", "0")
              .containsEntry("same_size", "false")
              .containsEntry("same_disp_unit", "false");
          refused(
              ErrorClass.INFO_VALUE,
              () -> window.setInfo(Map.of("no_locks", "yes")),
              "no_locks",
              "yes");
          window.setInfo(Map.of("no_locks", "" + (world.rank() == 1), "colour", "blue"));
          assertThat(window.info()).containsEntry("no_locks", "" + (world.rank() == 1));
          refused(ErrorClass.RMA_SYNC, () -> window.lock(1, SHARED), "no_locks");
          window.lock(0, SHARED).close();
          window.setInfo(Map.of("no_locks", "false"));
          window.lockAll().close();
          window.free();

          for (String key :
              List.of(
                  "accumulate_ordering",
                  "accumulate_ops",
                  "same_size",
                  "mpi_accumulate_granularity")) {
            refused(
                ErrorClass.INFO_VALUE,
                () -> world.allocateWindow(8, WindowOptions.defaults().withInfo(key, "wrong")),
                key,
                "wrong");
          }
          WindowOptions hinted =
              WindowOptions.defaults()
                  .withInfo("same_size", "true")
                  .withInfo("accumulate_ordering", "none")
                  .withInfo(WindowOptions.ACCUMULATE_ON_TARGET, "" + (world.rank() == 0));
          try (Window other = fabric.allocate(world, 8, hinted)) {
            assertThat(other.info())
                .containsEntry("same_size", "true")
                .containsEntry(WindowOptions.ACCUMULATE_ON_TARGET, "true");
          }
        });
  }

  @Contract
  void namesAreLocalAndAppearInErrors(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          assertThat(window.name()).isEqualTo(Fabric.WINDOW);
          String name = "100%s of rank " + world.rank();
          window.setName(name);
          world.setName(name);
          world.barrier();
          assertThat(List.of(window.name(), world.name())).containsOnly(name);
          refused(ErrorClass.RMA_SYNC, window::unlockAll, name);
          refused(ErrorClass.TAG, () -> world.send(0, -1, longs(1)), name);
        });
  }

  @Contract
  void aUsersHandlerHearsEachErrorOnceAndThenTheCallThrows(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          List<Throwable> heard = new ArrayList<>();
          ErrorHandler handler = heard::add;
          assertThat(world.errorHandler()).isSameAs(ErrorHandler.THROW);
          world.setErrorHandler(handler);
          Communicator copy = world.dup();
          Window window = fabric.allocate(world, 8);
          assertThat(copy.errorHandler()).isSameAs(handler);
          assertThat(world.split(0, 0).errorHandler()).isSameAs(handler);
          assertThat(window.errorHandler()).isSameAs(ErrorHandler.THROW);
          refused(ErrorClass.RMA_SYNC, window::unlockAll);
          assertThat(heard).isEmpty();

          window.setErrorHandler(handler);
          List<Throwable> thrown =
              List.of(
                  catchThrowable(() -> window.put(0, 0, longs(1))),
                  catchThrowable(() -> copy.broadcast(5, longs(1))),
                  catchThrowable(() -> world.allocateWindow(-1)));
          assertThat(heard).isEqualTo(thrown);

          RuntimeException own = new IllegalStateException("the handler's own");
          window.setErrorHandler(
              _ -> {
                throw own;
              });
          assertThatThrownBy(window::unlockAll).isSameAs(own);
          window.free();
        });
  }

  @Contract
  void theAbortHandlerFailsTheWholeJob(Fabric fabric) {
    Map<Integer, Throwable> later = new ConcurrentHashMap<>();
    Throwable failure =
        fabric.failureOf(
            3,
            world -> {
              Window window = fabric.allocate(world, 8);
              window.setErrorHandler(ErrorHandler.ABORT);
              later.put(
                  world.rank(),
                  catchThrowable(
                      () -> {
                        world.barrier();
                        if (world.rank() == 1) {
                          refused(ErrorClass.RMA_SYNC, window::unlockAll);
                        }
                        world.recv(ANY_SOURCE, 0, longs(0));
                      }));
            });
    assertNames(failure, ErrorClass.PROC_FAILED, "rank 1 failed");
    assertThat(later.values())
        .hasSize(3)
        .allSatisfy(
            thrown -> assertNames(thrown, ErrorClass.PROC_FAILED, "rank 1 failed", "unlockAll"));
  }
}
