package io.oriel.it.failure;

import io.oriel.it.rdma.Guest;
import io.oriel.it.rdma.InGuests;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Kills a lock's holder while others wait for it. CabledGuestsIT crashes a host. */
@InGuests
class VerbsKillIT {
  @Test
  void survivorsHearInTimeAndKeepRightData() throws Exception {
    Map<String, String> properties = Map.of("kill.transport", "rdma", "kill.rounds", "1");
    Guest.passes(
        Guest.withVerbs(Guest.junit(properties, "--select-class=" + KillIT.class.getName())));
  }
}
