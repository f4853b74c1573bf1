# This script runs `cargo test`, and keeps each test program's results in a folder of its own, within $PATCHBAY_RESULTS.
# The results come from libtest's log file, so nothing that a test prints can pass for one.
#
#   step NUMBER cargo test ...   runs Cargo, which calls the script again in the two other ways
#   program PATH ...             runs one test program
#   rustdoc ...                  runs one library's documentation tests

results=$PATCHBAY_RESULTS
no_such_target='^error: (no [a-z]+ targets? (named|found)|target .* requires the features)'

write_wrapper() {
  printf '#!/bin/sh\nexec sh "$PATCHBAY_SCRIPT" %s "$@"\n' "$1" >"$results/patchbay-$1"
  chmod +x "$results/patchbay-$1"
}

run_step() {
  step=$results/step-$1
  shift
  mkdir -p "$results"
  write_wrapper program
  write_wrapper rustdoc
  runner=$results/patchbay-program
  case $runner in *' '*) # Cargo splits a runner at its spaces.
    runner=patchbay-program
    PATH=$PATH:$results
    ;;
  esac
  host=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z.-' 'A-Z__')
  export PATCHBAY_SCRIPT="$0" PATCHBAY_RUNNER_VARIABLE="CARGO_TARGET_${host}_RUNNER"
  env "$PATCHBAY_RUNNER_VARIABLE=$runner" RUSTDOC="$results/patchbay-rustdoc" "$@" >"$step.json" 2>"$step.output"
  status=$?
  cat "$step.output"
  # A selected target that the command's packages or features leave out has no tests to run.
  if [ -n "$PATCHBAY_PACKAGES" ] && [ ! -s "$step.json" ] && grep -Eq "$no_such_target" "$step.output"; then
    echo '{"reason":"build-finished","success":true}' >"$step.json"
    exit 0
  fi
  exit $status
}

# Makes the next free folder, and leaves if the program belongs to a package that was not asked for.
begin_record() {
  number=1
  while [ -e "$results/$number" ]; do number=$((number + 1)); done
  record=$results/$number
  mkdir "$record"
  printf '%s\n' "$@" >"$record/command"
  case " ${PATCHBAY_PACKAGES:-$CARGO_PKG_NAME} " in *" $CARGO_PKG_NAME "*) ;; *) exit 0 ;; esac
  echo "$PWD/" >"$record/folder"
  unset "$PATCHBAY_RUNNER_VARIABLE" RUSTDOC # A test may run Cargo itself.
}

end_record() {
  sed 's/^warning: `--logfile` is deprecated//' "$record/output" >&2
  exit "$(cat "$record/status")"
}

run_program() {
  begin_record "$@"
  name=${1##*/}
  case " $PATCHBAY_WITHOUT_HARNESS " in
  *" $CARGO_PKG_NAME/${name%-*} "*)
    touch "$record/log"
    echo yes >"$record/has-no-harness"
    "$@" >"$record/output" 2>&1
    ;;
  *)
    "$@" --list --logfile "$record/list" >"$record/listing" 2>&1
    "$@" --logfile "$record/log" >"$record/output" 2>&1
    ;;
  esac
  echo $? >"$record/status"
  end_record
}

# rustdoc may run two sets of tests, and would write the second log over the first. So its log is a pipe.
run_rustdoc() {
  case " $* " in *" --test "*) ;; *) exec rustdoc "$@" ;; esac
  # Cargo hands its runner on to rustdoc. With one, all examples would share a process, which any of them could end.
  previous=
  for argument; do
    shift
    if [ "$argument" != --test-runtool ] && [ "$previous" != --test-runtool ]; then set -- "$@" "$argument"; fi
    previous=$argument
  done
  begin_record rustdoc "$@"
  {
    rustdoc "$@" --test-args --logfile=/dev/fd/3 3>&1 >"$record/output" 2>&1
    echo $? >"$record/status"
  } | cat >"$record/log"
  end_record
}

mode=$1
shift
"run_$mode" "$@"
