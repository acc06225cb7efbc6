package io.oriel.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.Job;
import io.oriel.JobOptions;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final Setting SIZE = Setting.RDMA_MAX_REGION;
  private static final Setting TIME = Setting.JOIN_TIMEOUT;

  @ParameterizedTest
  @CsvSource({"4096,4096", "64m,67108864", "64 MB,67108864", "1.5 GiB,1610612736", "8 bytes,8"})
  void sizesAsPeopleTypeThem(String text, long bytes) {
    assertThat(with(SIZE, text).bytes(SIZE)).contains(bytes);
  }

  @ParameterizedTest
  @CsvSource({"30,30000", "30s,30000", "0.5S,500", "250 ms,250", "2 mins,120000", "1h,3600000"})
  void timesAsPeopleTypeThem(String text, long millis) {
    assertThat(with(TIME, text).duration(TIME)).contains(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @CsvSource({
    "TLS,onn",
    "RDMA_MAX_MESSAGE,lots",
    "JOIN_TIMEOUT,soon",
    "METRICS_PORT,abc",
    "FAILURE_TIMEOUT,30x"
  })
  void aWrongValueStopsAJobThatWouldNotUseIt(Setting setting, String text) {
    JobOptions options = JobOptions.defaults().withSetting(setting.variable(), text);
    assertThatThrownBy(() -> Job.runInProcess(1, _ -> options, _ -> {}))
        .hasMessageContainingAll(setting.variable(), text, "must be");
  }

  @Test
  void listsAsPeopleTypeThem() {
    assertThat(with(Setting.TRANSPORT, " RDMA, tcp rdma,").names(Setting.TRANSPORT))
        .contains(List.of("rdma", "tcp"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lots", "-1", "1,5", "1e3", "9999999999999999999"})
  void wrongValuesAreNamedWithExamples(String text) {
    assertThatThrownBy(() -> with(SIZE, text).bytes(SIZE))
        .hasMessageContainingAll(SIZE.variable(), text, "64k");
    assertThatThrownBy(() -> with(TIME, text).duration(TIME))
        .hasMessageContainingAll(TIME.variable(), text, "30s");
  }

  @Test
  void codeBeatsPropertiesWhichBeatTheEnvironment() {
    Properties properties = new Properties();
    properties.putAll(Map.of("oriel.rank", "2", "oriel.size", "2", "oriel.report", " "));
    Map<String, String> environment =
        Map.of("ORIEL_RANK", "3", "ORIEL_SIZE", "3", "ORIEL_REPORT", "3");
    Settings settings = new Settings(Map.of("ORIEL_RANK", "1"), properties, environment);
    assertThat(Stream.of(Setting.RANK, Setting.SIZE, Setting.REPORT).map(settings::text))
        .map(text -> text.orElse(""))
        .containsExactly("1", "2", "");
  }

  @Test
  void unknownNamesGetTheChoicesInTheirOwnSpelling() {
    assertThatThrownBy(() -> inEnvironment(Map.of("ORIEL_TRANSPORTS", "tcp")))
        .hasMessageStartingWith("unknown setting ORIEL_TRANSPORTS; the choices are ")
        .hasMessageContaining(" ORIEL_TRANSPORT,");
    assertThatThrownBy(() -> inEnvironment(Map.of("ORIEL_PORT", "7400")))
        .hasMessageStartingWith("unknown setting ORIEL_PORT");
    Properties properties = new Properties();
    properties.put("oriel.jointimeout", "1s");
    assertThatThrownBy(() -> new Settings(Map.of(), properties, Map.of()))
        .hasMessageContainingAll("oriel.jointimeout", "oriel.join.timeout");
  }

  @Test
  void variablesOfKubernetesServicesAndModulesAreNotSettings() {
    Settings settings =
        inEnvironment(
            Map.of(
                "ORIEL_HOME", "/opt/oriel",
                "ORIEL_SERVICE_HOST", "192.0.2.1",
                "ORIEL_SERVICE_PORT", "7400",
                "ORIEL_SERVICE_PORT_CONTROL", "7400",
                "ORIEL_PORT", "tcp://192.0.2.1:7400",
                "ORIEL_PORT_7400_TCP", "tcp://192.0.2.1:7400",
                "ORIEL_PORT_7400_TCP_ADDR", "192.0.2.1",
                "ORIEL_METRICS_SERVICE_HOST", "192.0.2.2",
                "ORIEL_METRICS_PORT", "tcp://192.0.2.2:9400"));
    assertThat(Stream.of(Setting.values()).flatMap(each -> settings.text(each).stream())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "192.0.2.130,enp1s0,true",
    "192.0.2.130,enp1s,false",
    "192.0.2.130,192.0.2.130,true",
    "192.0.2.130,192.0.2.128/25,true",
    "192.0.2.130,192.0.2.0/25,false",
    "192.0.2.130,0.0.0.0/0,true",
    "192.0.2.130,::/0,false",
    "192.0.2.130,192.0.2.130/33,false",
    "192.0.2.130,192.0.2.0/,false",
    "2001:db8:1::5,2001:db8::/47,true",
    "2001:db8:1::5,2001:db8::/48,false"
  })
  void networksAreChosenByInterfaceAddressOrSubnet(String address, String choice, boolean match) {
    Settings.Network network = with(Setting.NETWORK, choice).networks(Setting.NETWORK).getFirst();
    assertThat(network.includes("enP1s0", InetAddress.ofLiteral(address))).isEqualTo(match);
  }

  @Test
  void theManualsTableHasEverySettingAndNoOther() throws Exception {
    assertThat(Files.readAllLines(Path.of("../docs/settings.md")))
        .filteredOn(line -> line.startsWith("| `ORIEL_"))
        .map(line -> line.split("`", 3)[1])
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Setting.values()).map(Setting::variable).toList());
  }

  private static Settings with(Setting setting, String value) {
    return inEnvironment(Map.of(setting.variable(), value));
  }

  private static Settings inEnvironment(Map<String, String> environment) {
    return new Settings(Map.of(), new Properties(), environment);
  }
}
