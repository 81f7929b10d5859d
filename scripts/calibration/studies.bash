# What the calibrations in bash share. They run in an empty folder, with composcan on the path.

export seed=${SEED:-1}

# repeat COUNT COMMAND...: runs the command with the numbers 1 to COUNT as its last argument, each in a folder of its own.
repeat() {
  seq "$1" | xargs -P "$(nproc)" -I NUMBER bash -eo pipefail -c \
    'mkdir -p work/$0 && cd work/$0 && { "$@" $0 2>log || { cat log >&2 && exit 255; }; } && rm -r "$PWD"' NUMBER "${@:2}"
}

# For awk: a standard normal number.
export awk_normal='function normal() { return sqrt(-2 * log(1 - rand())) * cos(6.283185 * rand()) }'
