// Buffers are in device memory, and so is the workspace, which needs as many bytes as
// ${entries[1].sizer} gives and may hold anything. A call only queues work on its stream,
// so it can be captured in a graph. Calls that may overlap need a workspace each.

