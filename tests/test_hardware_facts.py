"""Our numbers for Arm's hardware, against those in the pinned Vela.

The library, the board and the host would agree with one another on a wrong number. Vela has the
U55's and U65's; a U85's are checked where they follow the same pattern.
"""

import json
import re
import subprocess

import pytest
from ethosu.vela import driver_actions
from ethosu.vela.ethos_u55_regs import ethos_u55_regs as vela
from support import ROOT, npuprof

VELA_EVENTS = {event.name.upper(): event.value for event in vela.pmu_event_type}


def events(npu):
    (guide,) = json.loads(npuprof("events", npu, "-f", "json").stdout)["npus"]
    return {event["name"]: event["number"] for event in guide["events"]}


@pytest.mark.parametrize("npu", ["u55", "u65"])
def test_events(npu):
    assert events(npu) == VELA_EVENTS
    # Some logs print an event as its place in the driver's list, which is in this order.
    assert list(events(npu).values()) == sorted(VELA_EVENTS.values())


def test_the_events_that_a_u85_shares():
    u85 = events("u85")
    expected = {name: number for name, number in VELA_EVENTS.items() if name in u85}
    first = VELA_EVENTS["AXI0_RD_TRANS_ACCEPTED"]
    starts = {"SRAM": first, "EXT": VELA_EVENTS["AXI1_RD_TRANS_ACCEPTED"]}
    starts |= {port: u85[f"{port}_RD_TRANS_ACCEPTED"] for port in ("SRAM0", "EXT0")}
    starts |= {f"SRAM{n}": starts["SRAM0"] + 16 * n for n in (1, 2, 3)}
    starts["EXT1"] = starts["EXT0"] + 16
    for name, number in VELA_EVENTS.items():
        if name.startswith("AXI0_"):
            for port, start in starts.items():
                expected[name.replace("AXI0", port)] = start + number - first

    assert len(expected) > 125
    assert {name: u85[name] for name in expected} == expected
    assert list(u85.values()) == sorted(set(u85.values()))


def test_command_codes():
    listed = re.findall(
        r"COMMAND\((\w+), (\w+), (\w+)\)", (ROOT / "format/commands.def").read_text()
    )
    ours = {
        f"NPU_{name}": int(code, 16) for code, name, npus in listed if npus in ("ALL", "U55_U65")
    }
    theirs = {command.name: command.value for command in vela.cmd0}
    theirs |= {command.name: 0x4000 | command.value for command in vela.cmd1}
    # Vela never writes the registers of a vendor's own DMA.
    assert {name: code for name, code in ours.items() if "USER_DEFINED" not in name} == theirs


def bits(register, *fields):
    """A register's word with those fields all ones."""
    value = register()
    for field in fields:
        setattr(value.bits, field, 0xFFFFFFFF)
    return value.word


def shift(register, field):
    mask = bits(register, field)
    return (mask & -mask).bit_length() - 1


def in_pmu(register):
    return register.value - vela.PMU.PMCR.value


BASE, PMU, STATUS, CMD = vela.BASE, vela.PMU, vela.status_r, vela.cmd_r
STATE_FIELDS = [name for name, *_ in STATUS._bitfield._fields_[:6]]

CONSTANTS = {
    "firmware/src/registers.h": {
        "4 * REG_STATUS": BASE.STATUS.value,
        "4 * REG_QREAD": BASE.QREAD.value,
        "4 * REG_QBASE": BASE.QBASE0.value,
        "4 * REG_QSIZE": BASE.QSIZE.value,
        "4 * REG_WEIGHTS_BASE": vela.BASE_POINTERS.BASEP0.value,
        "4 * REG_ARENA_BASE": vela.BASE_POINTERS.BASEP2.value,
        "4 * REG_CONFIG": BASE.CONFIG.value,
        "4 * REG_PMU": PMU.PMCR.value,
        "4 * PMU_CONTROL": in_pmu(PMU.PMCR),
        "4 * PMU_ENABLE": in_pmu(PMU.PMCNTENSET),
        "4 * PMU_DISABLE": in_pmu(PMU.PMCNTENCLR),
        "4 * PMU_OVERFLOWS": in_pmu(PMU.PMOVSSET),
        "4 * PMU_CLEAR_OVERFLOWS": in_pmu(PMU.PMOVSCLR),
        "4 * PMU_CYCLES": in_pmu(PMU.PMCCNTR_LO),
        "4 * PMU_CYCLES_HIGH": in_pmu(PMU.PMCCNTR_HI),
        "4 * PMU_CYCLES_CONFIG": in_pmu(PMU.PMCCNTR_CFG),
        "4 * PMU_CHANNEL": in_pmu(PMU.PMCAXI_CHAN),
        "4 * PMU_COUNTS": in_pmu(PMU.PMEVCNTR0),
        "4 * PMU_EVENTS": in_pmu(PMU.PMEVTYPER0),
        "COMMON_COUNTERS": sum(register.name.startswith("PMEVCNTR") for register in PMU),
        "CONFIG_PRODUCT_SHIFT": shift(vela.config_r, "product"),
        "CONFIG_LOG2_MACS_MASK": bits(vela.config_r, "macs_per_cc"),
        "MIN_LOG2_MACS": min(macs.value for macs in vela.macs_per_cc),
        "STATUS_STATE_MASK": bits(STATUS, *STATE_FIELDS),
        "STATUS_RUNNING": bits(STATUS, "state"),
        "PMU_CONTROL_ON": bits(vela.pmcr_r, "cnt_en"),
        "PMU_CONTROL_ON_AND_ZERO": bits(vela.pmcr_r, "cnt_en", "event_cnt_rst", "cycle_cnt_rst"),
        "PMU_CYCLES_BIT": bits(vela.pmcntenset_r, "cycle_cnt"),
        "PMU_STOP_EVENT_SHIFT": shift(vela.pmccntr_cfg_r, "cycle_cnt_cfg_stop"),
    },
    "format/events.h": {
        "NPUPROF_EVENT_NONE": VELA_EVENTS["NO_EVENT"],
        **{
            f"NPUPROF_EVENT_{name}": VELA_EVENTS[name]
            for name in ("NPU_IDLE", "NPU_ACTIVE", "MAC_ACTIVE", "AO_ACTIVE", "WD_ACTIVE")
        },
        **{
            f"NPUPROF_EVENT_PORT{port}_{ours}_BEATS": VELA_EVENTS[f"AXI{port}_{theirs}"]
            for port in (0, 1)
            for ours, theirs in (
                ("READ", "RD_DATA_BEAT_RECEIVED"),
                ("WRITE", "WR_DATA_BEAT_WRITTEN"),
            )
        },
        "NPUPROF_EVENT_NUMBER_MASK": bits(vela.pmevtyper0_r, "ev_type"),
        "NPUPROF_CHANNEL_MASK": bits(vela.pmcaxi_chan_r, "ch_sel"),
        "NPUPROF_CHANNEL_RESTRICT": bits(vela.pmcaxi_chan_r, "bw_ch_sel_en"),
    },
    "format/capture.h": {
        "NPUPROF_IDENTITY_NPU_MASK": bits(vela.config_r, "product", "macs_per_cc"),
    },
    "format/stream.h": {
        "NPUPROF_COP1": int.from_bytes(b"COP1", "little"),
        "NPUPROF_ACTION_CONFIG": driver_actions.DACommands.Config,
        "NPUPROF_ACTION_STREAM": driver_actions.DACommands.CmdStream,
        "NPUPROF_ACTION_PADDING": driver_actions.DACommands.NOP,
        f"npuprof_action_words({driver_actions.make_da_tag(2, 0x12, 0x3456)})": 0x123456,
    },
    "board/firmware/include/npu_registers.h": {
        **{
            f"NPU_{name}": BASE[name].value
            for name in ("ID", "STATUS", "CMD", "RESET", "QREAD", "QSIZE", "PROT", "CONFIG")
        },
        "NPU_QBASE": BASE.QBASE0.value,
        "NPU_BASEP": vela.BASE_POINTERS.BASEP0.value,
        "NPU_STATUS_RUNNING": bits(STATUS, "state"),
        "NPU_STATUS_IRQ": bits(STATUS, "irq_raised"),
        "NPU_STATUS_BUS_FAULT": bits(STATUS, "bus_status"),
        "NPU_STATUS_PARSE_ERROR": bits(STATUS, "cmd_parse_error"),
        "NPU_STATUS_END_REACHED": bits(STATUS, "cmd_end_reached"),
        "NPU_STATUS_HISTORY_SHIFT": shift(STATUS, "irq_history_mask"),
        "NPU_CMD_RUN": bits(CMD, "transition_to_running_state"),
        "NPU_CMD_CLEAR_IRQ": bits(CMD, "clear_irq"),
        "NPU_CMD_GATE_CLOCK": bits(CMD, "clock_q_enable"),
        "NPU_CMD_GATE_POWER": bits(CMD, "power_q_enable"),
    },
}


@pytest.mark.parametrize("header", CONSTANTS)
def test_constants(header, tmp_path):
    expected = CONSTANTS[header]
    prints = "".join(f'printf("%u\\n", (unsigned)({name}));' for name in expected)
    source = f'#include <stdio.h>\n#include "{ROOT / header}"\nint main(void) {{ {prints} }}'
    subprocess.run(
        ["cc", "-xc", "-", "-o", tmp_path / "values"], input=source, text=True, check=True
    )
    values = subprocess.check_output([tmp_path / "values"], text=True).split()
    assert dict(zip(expected, map(int, values), strict=True)) == expected
