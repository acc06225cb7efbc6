package io.oriel.transport.rdma.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has the C compiler check every number that the provider takes from the headers. */
class AbiTest {
  private static final String INCLUDES =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <poll.h>
      #include <stddef.h>
      #include <sys/eventfd.h>
      #include <sys/resource.h>
      #include <sys/timerfd.h>
      #include <rdma/rdma_cma.h>
      """;

  @TempDir Path directory;

  @BeforeAll
  static void needsHeaders() {
    boolean present =
        Files.exists(Path.of("/usr/include/rdma/rdma_cma.h"))
            && Files.exists(Path.of("/usr/bin/cc"));
    assumeTrue(present || "true".equals(System.getenv("CI")), "needs gcc and librdmacm-dev");
  }

  @Test
  void offsetsSizesAndConstantsMatchTheHeaders() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Field constant : Abi.class.getDeclaredFields()) {
      claims.add(constant.getName() + " == " + constant.getInt(null));
    }
    for (Class<?> layout : Abi.class.getDeclaredClasses()) {
      for (Field field : layout.getDeclaredFields()) {
        String struct = "struct " + layout.getAnnotation(Abi.Struct.class).value();
        String member = field.getName().toLowerCase(Locale.ROOT).replace("__", ".");
        String expression =
            member.equals("sizeof")
                ? "sizeof(%s)".formatted(struct)
                : "offsetof(%s, %s)".formatted(struct, member);
        claims.add(expression + " == " + field.getInt(null));
      }
    }
    assertThat(claims).contains("offsetof(struct ibv_context, ops.post_send) == 208");
    assertThat(refuted(claims)).isEmpty();
  }

  @Test
  void disniConstantsMatchTheHeaders() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Class<?> type : List.of(IbvSendWR.class, IbvMr.class, IbvQP.class, RdmaCm.class)) {
      for (Field constant : type.getFields()) {
        claims.add(constant.getName() + " == " + constant.getInt(null));
      }
    }
    for (RdmaCmEvent.EventType type : RdmaCmEvent.EventType.values()) {
      @SuppressWarnings("EnumOrdinal") // DiSNI gives the C value as the ordinal.
      int value = type.ordinal();
      claims.add(type + " == " + value);
    }
    assertThat(refuted(claims)).isEmpty();
  }

  @Test
  void structsThatShareCodeBeginAlike() throws Exception {
    List<String> claims = new ArrayList<>();
    for (String member : List.of("wr_id", "next", "sg_list", "num_sge")) {
      claims.add(
          "offsetof(struct ibv_send_wr, %s) == offsetof(struct ibv_recv_wr, %s)"
              .formatted(member, member));
    }
    claims.add(
        "offsetof(struct sockaddr_in, sin_port) == offsetof(struct sockaddr_in6, sin6_port)");
    assertThat(refuted(claims)).isEmpty();
  }

  @Test
  void aWrongOffsetIsNoticed() throws Exception {
    assertThat(refuted(List.of("offsetof(struct ibv_wc, status) == 4"))).contains("ibv_wc");
  }

  private String refuted(List<String> claims) throws Exception {
    String asserts =
        claims.stream()
            .map(claim -> "_Static_assert(%s, \"%s\");\n".formatted(claim, claim))
            .collect(Collectors.joining());
    Path source = Files.writeString(directory.resolve("abi.c"), INCLUDES + asserts);
    Process compiler =
        new ProcessBuilder("cc", "-fsyntax-only", source.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    return compiler.waitFor() == 0 ? "" : "cc failed: " + output;
  }
}
