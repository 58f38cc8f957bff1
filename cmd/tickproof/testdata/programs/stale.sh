#!/bin/sh
# Builds, edits the source and builds again. make misses an edit that seems older than the target.
cd "$(mktemp -d)" || exit
printf 'copy: source\n\tcp source copy\n' >Makefile
for version in 1 2; do
  echo $version >source
  make --silent
  sleep 0.02
done
cmp source copy
