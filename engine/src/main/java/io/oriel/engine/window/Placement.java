package io.oriel.engine.window;

import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.ExposedMemory;
import io.oriel.engine.rma.WindowTable;
import java.lang.foreign.MemorySegment;

/** A window's memory on the transport that its ranks agreed on, and the parts that serve it. */
record Placement(
    String transport,
    MemorySegment local,
    ExposedMemory exposed,
    Component component,
    WindowTable.Parts parts) {}
