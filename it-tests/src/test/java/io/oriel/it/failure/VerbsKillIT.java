package io.oriel.it.failure;

import io.oriel.it.rdma.Guest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Kills a lock's holder while others wait for it. CabledGuestsIT crashes a host. */
@Isolated("an emulated machine cannot keep a deadline of 2 s on a busy host")
class VerbsKillIT {
  @Test
  void survivorsHearInTimeAndKeepRightData() throws Exception {
    Map<String, String> properties = Map.of("kill.transport", "rdma", "kill.rounds", "1");
    Guest.passes(
        Guest.withVerbs(Guest.junit(properties, "--select-class=" + KillIT.class.getName())));
  }
}
