#!/usr/bin/env bash
# Compares the NEON code with the portable code by the instructions of one warm call under qemu.
# Emulated times mean nothing. It needs qemu-user with plugins, and gcc for aarch64.
#
# Usage: bench/arm.sh FOLDER_OF_DOCUMENTS [CASE...]
set -euo pipefail
documents=$(realpath "${1:?name the folder of documents that the driver writes}")
cases=("${@:2}")
((${#cases[@]})) || cases=({decode,encode}/{twitter,citm,canada,fhir,golang,github,quakes,emoji,prose})
cd "$(dirname "$0")/.."
source .ci/oldest-rust >&2

target=aarch64-unknown-linux-gnu
export CARGO_TARGET_DIR=$PWD/bench/target/arm
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
build() {
    RUSTFLAGS=$2 cargo build --quiet --release --manifest-path bench/Cargo.toml --target $target \
        --no-default-features --features rtype_json --bin rtype_json_worker
    cp "$CARGO_TARGET_DIR/$target/release/rtype_json_worker" "$CARGO_TARGET_DIR/$1"
}
build neon ""
build portable "--cfg rtype_portable"
cd "$CARGO_TARGET_DIR"

# A plugin that adds up the length of each block that runs. Debian has no header for it.
cc -O2 -shared -fPIC -x c -o count.so - <<'END'
#include <stdint.h>
#include <stdio.h>
size_t qemu_plugin_tb_n_insns(void *);
void qemu_plugin_register_vcpu_tb_exec_cb(void *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, void *));
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);
int qemu_plugin_version = 1;
static size_t total;
static void add(unsigned cpu, void *length) { total += (size_t)length; }
static void watch(uint64_t id, void *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, add, 0, (void *)qemu_plugin_tb_n_insns(block));
}
static void report(uint64_t id, void *unused) { printf("%zu\n", total), fflush(stdout); }
int qemu_plugin_install(uint64_t id) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, watch);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
END

# The instructions of a whole run of worker $1 that makes $2 calls of case $3.
count() {
    local replies
    replies=$(qemu-aarch64 -L /usr/aarch64-linux-gnu -plugin ./count.so "./$1" "$documents" <<<"$2 $3") || exit
    [[ $replies != absent* ]] || { echo "there is no case $3" >&2; exit 1; }
    tail -n 1 <<<"$replies"
}

echo "| case | portable | NEON | portable / NEON |"
echo "| --- | --- | --- | --- |"
for case in "${cases[@]}"; do
    counts=$(for worker in portable neon; do count $worker 1 "$case"; count $worker 2 "$case"; done)
    xargs <<<"$counts" | awk -v name="$case" \
        '{ printf "| %s | %d | %d | %.2f |\n", name, $2 - $1, $4 - $3, ($2 - $1) / ($4 - $3) }'
done
