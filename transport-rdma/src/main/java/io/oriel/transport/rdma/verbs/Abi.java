package io.oriel.transport.rdma.verbs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * Constants, sizes and offsets from the C headers of 64-bit Linux. A test hands each to the C
 * compiler, so the names matter: a constant has its C name, and an offset has its member's name in
 * upper case, with two underscores for a dot.
 */
final class Abi {
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int CLOCK_MONOTONIC = 1;
  static final int EAGAIN = 11;
  static final int EFD_CLOEXEC = 0x80000;
  static final int EFD_NONBLOCK = 0x800;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 0x800;
  static final int POLLIN = 1;
  static final int RLIMIT_MEMLOCK = 8;
  static final int TFD_CLOEXEC = 0x80000;
  static final int IBV_ATOMIC_NONE = 0;
  static final int IBV_PORT_ACTIVE = 4;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;

  private Abi() {}

  /** Names the C struct that a class describes. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Struct {
    String value();
  }

  @Struct("itimerspec")
  static final class TimerSpec {
    static final int SIZEOF = 32;
    static final int IT_VALUE__TV_NSEC = 24;

    private TimerSpec() {}
  }

  @Struct("pollfd")
  interface PollFd {
    int SIZEOF = 8;
    int FD = 0;
    int EVENTS = 4;
    int REVENTS = 6;
  }

  @Struct("rlimit")
  interface Rlimit {
    int SIZEOF = 16;
    int RLIM_CUR = 0;
  }

  @Struct("sockaddr_in")
  interface Sockaddr4 {
    int SIN_FAMILY = 0;
    int SIN_PORT = 2;
    int SIN_ADDR = 4;
  }

  @Struct("sockaddr_in6")
  interface Sockaddr6 {
    int SIZEOF = 28;
    int SIN6_ADDR = 8;
  }

  @Struct("ibv_device")
  interface Device {
    int NAME = 24;
  }

  @Struct("ibv_context")
  interface Context {
    int DEVICE = 0;
    int OPS__POLL_CQ = 96;
    int OPS__REQ_NOTIFY_CQ = 104;
    int OPS__POST_SEND = 208;
    int OPS__POST_RECV = 216;
    int CMD_FD = 264;
    int NUM_COMP_VECTORS = 272;
  }

  @Struct("ibv_device_attr")
  interface DeviceAttr {
    int SIZEOF = 232;
    int MAX_MR_SIZE = 80;
    int MAX_QP_WR = 112;
    int MAX_CQE = 132;
    int MAX_QP_RD_ATOM = 144;
    int MAX_QP_INIT_RD_ATOM = 156;
    int ATOMIC_CAP = 164;
  }

  @Struct("ibv_port_attr")
  interface PortAttr {
    int STATE = 0;
    int MAX_MSG_SZ = 20;
  }

  @Struct("ibv_comp_channel")
  interface CompChannel {
    int FD = 8;
  }

  @Struct("ibv_mr")
  interface Mr {
    int HANDLE = 32;
    int LKEY = 36;
    int RKEY = 40;
  }

  @Struct("ibv_cq")
  interface Cq {
    int CONTEXT = 0;
    int HANDLE = 24;
  }

  @Struct("ibv_qp")
  interface Qp {
    int CONTEXT = 0;
    int QP_NUM = 52;
  }

  @Struct("ibv_qp_init_attr")
  interface QpInitAttr {
    int SIZEOF = 64;
    int SEND_CQ = 8;
    int RECV_CQ = 16;
    int CAP__MAX_SEND_WR = 32;
    int CAP__MAX_RECV_WR = 36;
    int CAP__MAX_SEND_SGE = 40;
    int CAP__MAX_RECV_SGE = 44;
    int CAP__MAX_INLINE_DATA = 48;
    int QP_TYPE = 52;
    int SQ_SIG_ALL = 56;
  }

  @Struct("ibv_sge")
  interface Sge {
    int SIZEOF = 16;
    int ADDR = 0;
    int LENGTH = 8;
    int LKEY = 12;
  }

  @Struct("ibv_send_wr")
  interface SendWr {
    int SIZEOF = 128;
    int WR_ID = 0;
    int NEXT = 8;
    int SG_LIST = 16;
    int NUM_SGE = 24;
    int OPCODE = 28;
    int SEND_FLAGS = 32;
    int IMM_DATA = 36;
    int WR__RDMA__REMOTE_ADDR = 40;
    int WR__RDMA__RKEY = 48;
    int WR__ATOMIC__REMOTE_ADDR = 40;
    int WR__ATOMIC__COMPARE_ADD = 48;
    int WR__ATOMIC__SWAP = 56;
    int WR__ATOMIC__RKEY = 64;
  }

  @Struct("ibv_recv_wr")
  interface RecvWr {
    int SIZEOF = 32;
    int WR_ID = 0;
    int NEXT = 8;
    int SG_LIST = 16;
    int NUM_SGE = 24;
  }

  @Struct("ibv_wc")
  interface Wc {
    int SIZEOF = 48;
    int WR_ID = 0;
    int STATUS = 8;
    int OPCODE = 12;
    int VENDOR_ERR = 16;
    int BYTE_LEN = 20;
    int IMM_DATA = 24;
    int QP_NUM = 28;
  }

  @Struct("rdma_event_channel")
  interface EventChannel {
    int FD = 0;
  }

  @Struct("rdma_cm_id")
  interface CmId {
    int VERBS = 0;
    int QP = 24;
    int ROUTE__ADDR__SRC_ADDR = 32;
    int ROUTE__ADDR__DST_ADDR = 160;
    int PORT_NUM = 348;
  }

  @Struct("rdma_cm_event")
  interface CmEvent {
    int ID = 0;
    int LISTEN_ID = 8;
    int EVENT = 16;
    int STATUS = 20;
    int PARAM__CONN__PRIVATE_DATA = 24;
    int PARAM__CONN__PRIVATE_DATA_LEN = 32;
  }

  @Struct("rdma_conn_param")
  interface ConnParam {
    int SIZEOF = 24;
    int PRIVATE_DATA = 0;
    int PRIVATE_DATA_LEN = 8;
    int RESPONDER_RESOURCES = 9;
    int INITIATOR_DEPTH = 10;
    int RETRY_COUNT = 12;
    int RNR_RETRY_COUNT = 13;
  }
}
