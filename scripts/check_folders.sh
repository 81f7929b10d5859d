#!/usr/bin/env bash
# Fails if folders include one another in a circle, or against tools -> engine -> io, stats, draw -> support.
set -euo pipefail
cd "$(dirname "$0")/.."

# A line for each folder and a folder that it includes.
edges=$(grep -r --include='*.h' --include='*.cpp' '^#include "' support io stats draw engine tools |
  sed -E 's|^(.*)/[^/]*:#include "(.*)/[^/]*".*|\1 \2|' | sort -u)

awk 'BEGIN { level["support"] = 0; level["io"] = level["stats"] = level["draw"] = 1; level["engine"] = 2; level["tools"] = 3 }
  { split($1, from, "/"); split($2, to, "/") }
  from[1] != to[1] && !(to[1] in level && level[to[1]] < level[from[1]]) { print $1 " must not include " $2; failed = 1 }
  END { exit failed }' <<<"$edges" >&2
tsort <<<"$edges" >/dev/null
