"""The single file, built for a Cortex-M55 and run on QEMU's model of one."""

import struct
import subprocess

from compilations import compiled
from support import damage, report
from truth import misplaced

from board import image, run_board

MAX_KERNELS = 63


def test_a_cortex_m55_gives_layer_times(tmp_path):
    model = compiled("tiny").model
    truth = run_board(model, inferences=1).truth
    kernels = [(kernel["offset"], round(kernel["cycles"])) for kernel in truth["kernels"]]
    data = model.read_bytes()
    start = data.index(b"COP1")
    (length,) = struct.unpack_from("<I", data, start - 4)
    script = tmp_path / "script.bin"
    script.write_bytes(
        struct.pack("<2I", length, len(kernels))
        + b"".join(struct.pack("<2I", *kernel) for kernel in kernels).ljust(8 * MAX_KERNELS, b"\0")
        + data[start : start + length]
    )
    console = tmp_path / "console.log"
    subprocess.run(
        [
            *("qemu-system-arm", "-machine", "mps3-an547", "-kernel", image("qemu-m55")),
            *("-display", "none", "-serial", "none", "-monitor", "none", "-nic", "none"),
            *("-chardev", f"file,id=console,path={console}"),
            *("-semihosting-config", "enable=on,chardev=console"),
            *("-device", f"loader,file={script},addr=0x60000000"),
        ],
        check=True,
        timeout=120,
    )
    run = report(console, "--model", model)
    assert run["inferences"] == 32 and not damage(run)
    assert run["npu_cycles"] == 32 * sum(cycles for _, cycles in kernels)
    assert misplaced(run, truth) < 0.02
