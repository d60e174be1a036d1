"""Random OpenMP routines in C, C++ and Fortran. Each prints all that it can observe, and none has a race.

note(TAG, VALUE) returns VALUE. It counts its calls by tag and level, and logs the order of those outside a team.
"""

import random

C_HEAD = """#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static int calls[12], order, team, hits[64], seen[64], own, made[3];
#pragma omp threadprivate(own)
static int note(int tag, int value) {
    __atomic_fetch_add(&calls[tag], 1 + 1000 * omp_get_level(), __ATOMIC_RELAXED);
    if (!omp_get_level())
        order = (order * 13 + tag) % 1000003;
    return value;
}
static void reset(void) {
    alarm(10);
    order = team = made[0] = made[1] = made[2] = 0;
    for (int i = 0; i < 64; i++)
        hits[i] = seen[i] = calls[i % 12] = 0;
#pragma omp parallel
    own = 9 - 2 * omp_get_thread_num();
}
static void report(int number, int count, const int *values) {
    printf("%d: order %d team %d made %d %d %d values", number, order, team, made[0], made[1], made[2]);
    for (int i = 0; i < count; i++)
        printf(" %d", values[i]);
    for (int i = 0; i < 12; i++)
        printf(" c%d", calls[i]);
    for (int i = 0; i < 64; i++)
        printf(" %d/%d", hits[i], seen[i]);
    puts("");
    fflush(stdout);
}
#ifdef __cplusplus
struct Counted {
    int value;
    static void count(int what) { __atomic_fetch_add(&made[what], 1, __ATOMIC_RELAXED); }
    Counted() : value(3) { count(0); }
    Counted(const Counted &other) : value(other.value) { count(1); }
    Counted &operator=(const Counted &other) { value = other.value; return *this; }
    ~Counted() { count(2); }
};
struct Step {
    long at;
    int operator*() const { return at; }
    Step &operator++() { at++; return *this; }
    Step &operator+=(long by) { at += by; return *this; }
    Step operator+(long by) const { return {at + by}; }
    long operator-(const Step &other) const { return at - other.at; }
    bool operator<(const Step &other) const { return at < other.at; }
    bool operator!=(const Step &other) const { return at != other.at; }
};
struct Range {
    int size;
    Step begin() const { return {note(9, 1)}; }
    Step end() const { return {note(10, size)}; }
};
#endif
"""
C_ROUTINE = """static void routine{number}(void) {{
int i = -1, j = -1, n = 11, one = 1, two = 2, chunk = 2, first = 5, last = 0, sum = 4, step = 0, mine = 0;
int part[4] = {{0}}, total = 0;
{objects}
reset();
{code}
int values[] = {{n, first, last, sum, step, total, part[0], part[1], part[2], part[3], {kept}}};
report({number}, sizeof values / sizeof *values, values);
}}
"""
C_TAIL = """int main(int count, char **words) {{
    void (*routines[])(void) = {{{names}}};
    for (unsigned i = atoi(words[count - 1]); i < sizeof routines / sizeof *routines; i++)
        routines[i]();
}}
"""
FORTRAN_HEAD = """module observed
use omp_lib
integer :: calls(0:11), order, team, hits(0:63), seen(0:63), own
integer, parameter :: unit = 1
!$omp threadprivate(own)
contains
integer function note(tag, value)
integer :: tag, value
!$omp atomic
calls(tag) = calls(tag) + (1 + 1000 * omp_get_level())
if (omp_get_level() == 0) order = mod(order * 13 + tag, 1000003)
note = value
end function
subroutine reset
call alarm(10, 0)
order = 0; team = 0; calls = 0; hits = 0; seen = 0
!$omp parallel
own = 9 - 2 * omp_get_thread_num()
!$omp end parallel
end subroutine
subroutine report(number, values)
integer :: number, values(:)
print '(i0, ":", *(1x, i0))', number, order, team, values, calls, hits, seen
flush(6)
end subroutine
end module
"""
FORTRAN_ROUTINE = """subroutine routine{number}
use observed
integer :: i, j, k, n, one, two, chunk, first, last, sum, step, mine, part(0:3), total
i = -1; j = -1; n = 11; one = 1; two = 2; chunk = 2; first = 5; last = 0; sum = 4; step = 0; mine = 0
part = 0; total = 0
call reset
{code}
call report({number}, [n, first, last, sum, step, total, part, {kept}])
end subroutine
"""
FORTRAN_TAIL = """character(9) :: word
call get_command_argument(1, word)
read(word, *) i
{calls}
end
"""

LOOPS = ["parallel for"] * 8 + ["parallel for simd"] * 3 + [
    "parallel loop", "parallel master taskloop", "parallel master taskloop simd", "parallel masked taskloop",
    "teams distribute parallel for", "for", "for", "for simd", "loop", "master taskloop", "masked taskloop", "taskloop"]
BLOCKS = ["parallel sections", "parallel sections", "parallel master", "parallel masked", "parallel workshare",
          "parallel", "sections", "single", "single", "task", "scope"]
FIRST_BOUND_TAG = 6
VARIABLES = "n one two chunk first last sum step mine part total hits seen team".split()


class Routine:
    """One construct, with the clauses and the body that chance gives it."""

    def __init__(self, seed, language, clang):
        self.random = random.Random(seed)
        self.fortran, self.cxx, self.clang = language == "f90", language == "cpp", clang
        self.name = self.random.choice([name for name in LOOPS + BLOCKS if self.is_known(name)])
        self.leaves = self.name.split()
        self.clauses, self.end_clauses, self.body, self.kept = [], [], [], ["0"]
        self.private = set()  # the variables that a clause gives copies of
        self.has_team = "parallel" in self.leaves
        self.in_lanes = self.has("simd", "loop")
        self.is_ordinary = self.chance(.5)  # and so likely to be split
        self.add_team_clauses()
        lines = self.make_loop() if self.name in LOOPS else self.make_block()
        self.code = "\n".join(self.enclose(lines))

    def is_known(self, name):
        """libomp 14 has `teams`, but after one its tasks hang now and then."""
        unknown = {"workshare"} if not self.fortran else set()
        return not (unknown | ({"masked", "loop", "scope", "teams"} if self.clang else set())) & set(name.split())

    def has(self, *leaves):
        return any(leaf in self.leaves for leaf in leaves)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def directive(self, text, sentinel="omp"):
        return f"!${sentinel} " + text.replace("for", "do") if self.fortran else f"#pragma {sentinel} {text}"

    def construct(self, name, clauses, lines, end_clauses=()):
        head = self.directive(" ".join([name, *clauses]))
        if self.fortran:
            return [head, *lines, self.directive(" ".join(["end", name, *end_clauses]))]
        return [head, *lines] if name in LOOPS else [head, "{", *lines, "}"]

    def statement(self, text):
        return text.replace("[", "(").replace("]", ")") if self.fortran else text + ";"

    def add(self, target, value):
        return [self.directive("atomic"), self.statement(f"{target} = {target} + ({value})")]

    def value(self, tag, literal, variable):
        calls = [f"note({tag}, {variable})"] * (tag >= FIRST_BOUND_TAG or not self.is_ordinary)
        return self.pick(str(literal), variable, *calls)

    def privatise(self, clause, variable, modifier=""):
        self.clauses.append(f"{clause}({modifier}{variable})")
        self.private.add(variable.split("[")[0])

    def add_team_clauses(self):
        if self.has_team and self.chance(.3):
            self.clauses.append(f"num_threads({self.value(1, 2, 'two')})")
        if self.has("parallel", "taskloop", "task") and self.chance(.3):
            modifiers = [leaf + ": " for leaf in ("parallel", "taskloop", "simd", "task") if leaf in self.leaves]
            self.clauses.append(f"if({self.pick('', '', *modifiers)}{self.value(2, 2, 'two')} > {self.pick(0, 0, 5)})")
        if self.has_team and not self.has("teams") and self.chance(.1):
            self.clauses.append("copyin(own)")
        if self.has("masked") and self.chance(.4):
            self.clauses.append(f"filter({self.value(3, 1, 'one')} - {self.pick(0, 1)})")

    def add_data_clauses(self, index):
        """Also gives the body the statements that use them."""
        whole_team = not self.has("master", "masked", "taskloop", "task", "teams")
        first_and_last = not (self.clang and self.has("taskloop"))  # Clang 14's tasks would share the variable
        if self.name != "loop" and self.chance(.4):
            self.privatise("firstprivate", "first")
        self.body += [self.statement(f"seen[{index}] = first")] if self.name in LOOPS else self.add("seen[1]", "first")
        if self.chance(.3):
            self.privatise("private", "mine")
            self.body += [self.statement("mine = 2"), self.statement(f"hits[{index}] = hits[{index}] + mine")] * (
                self.name in LOOPS)
        if self.has("for", "taskloop", "sections") and self.chance(.4):
            conditional = self.has("for") and whole_team and self.chance(.25)
            self.privatise("lastprivate", "last", "conditional: " * conditional)
            skips = conditional and not self.clang  # Clang 14 would copy out a value that was never set
            self.body.append(self.statement(f"if ({index} < 7) " * skips + f"last = {index}"))
            if first_and_last and not conditional and self.chance(.3):
                self.privatise("firstprivate", "last")
        if not self.has("single", "task") and self.chance(.5):
            self.add_reduction(index, whole_team)
        if self.cxx and not self.in_lanes and self.chance(.5):
            both = ["firstprivate", "lastprivate"] if self.has("for", "taskloop", "sections") else ["firstprivate"]
            for clause in self.pick(["private"], both[:1], both[-1:], *[both] * first_and_last):
                self.privatise(clause, "object")
            self.body.append("object.value = 8;")
            self.kept.append("object.value")

    def add_reduction(self, index, whole_team):
        if self.chance(.3):
            # In simd, GCC 12 loses the sum when it inlines a call in the section.
            sections = ["[0:4]", "[one:two]"] + ["[1:note(4, 2)]"] * (not self.in_lanes)
            if self.clang and self.has("taskloop"):
                sections = sections[:1]  # Clang 14 loses the sum of a section of variable length now and then
            section = "" if self.fortran else self.pick("", *sections)
            self.privatise("reduction", "part" + section, "+: ")
            self.body.append(self.statement(f"part[2] = part[2] + {index}"))
            return
        tasks = whole_team and not self.in_lanes and not self.has("workshare") and self.chance(.15)
        self.privatise("reduction", "sum", "task, " * tasks + "+: ")
        update = [self.statement(f"sum = sum + {index}")]
        self.body += self.construct("task", ["in_reduction(+: sum)"], [self.statement("sum = sum + 1")]) if tasks \
            else update

    def add_schedule(self):
        """Returns whether each thread's share is fixed, and whether gfortran evaluates the bounds just once."""
        kind = self.pick("", "", "static", "static", "dynamic", "guided", "runtime", "auto") if self.has("for") else ""
        modifier = self.pick("", "", "", "monotonic: ") if kind else ""
        if self.clang and kind == "dynamic":
            modifier = "monotonic: "  # else libomp 14 loses lastprivate values now and then
        if self.clang and kind == "static":
            modifier = ""  # else every thread of libomp 14 runs every iteration
        chunk = ", " + self.value(5, 2, "chunk") if kind in ("static", "dynamic", "guided") and self.chance(.6) else ""
        if kind:
            self.clauses.append(f"schedule({modifier}{kind}{chunk})")
        ordered = self.has("for") and not self.in_lanes and not self.has("teams") and self.chance(.12)
        if ordered:
            self.clauses.append("ordered")
            self.body += self.construct("ordered", [], [self.statement("total = total + total / 3 + i")])
        if self.has("taskloop"):
            self.clauses += [f"{clause}({self.value(5, 2, 'chunk')})" for clause in
                             self.pick(["grainsize"], ["num_tasks"], ["num_tasks", "priority"])]
        combined = self.name in ("parallel for", "parallel loop")
        return (self.has("for") and kind in ("", "static") and not ordered and not self.has("teams"),
                self.fortran and combined and kind != "static" and not ordered)

    def upper_bound(self, fixed, once):
        choices = ["11", "n", "n", "n - one", "note(7, n)", "first + 4"]
        # With a bound that differs between threads, no one iteration is the last, so lastprivate and linear would race.
        choices += ["own"] * (once or (fixed and not self.private & {"last", "i", "step"} and not self.in_lanes))
        choices += ["sum + 3", "mine + 8", "last + 6"] * once
        bound = self.pick(*choices)
        if bound == "own" and not self.in_lanes:  # the threads' shares may overlap
            self.body = [text for line in self.body
                         for text in [self.directive("atomic")] * line.startswith("hits") + [line]]
        if once and not self.in_lanes and self.chance(.2):
            self.body += self.add("n", 1)
        return bound

    def loop_head(self, variable, lower, upper, step):
        if self.fortran:
            return self.pick(f"do {variable} = {lower}, {upper}, {step}", f"do {variable} = {lower}, &\n{upper}")
        declared = "int " * (variable not in self.private and self.chance(.5))
        return f"for ({declared}{variable} = {lower}; {variable} <= {upper}; {variable} += {step}) {{"

    def make_loop(self):
        if self.name.startswith("parallel for") and self.chance(.06):
            return self.make_scan()
        collapsed = self.chance(.25)
        index = "i * 4 + j" if collapsed else "i"
        self.add_data_clauses(index)
        fixed, once = self.add_schedule()
        self.body.append(self.statement(f"hits[{index}] = hits[{index}] + 1"))
        if fixed and not self.in_lanes:
            self.body.append(self.statement(f"hits[{index}] = hits[{index}] + 100 * omp_get_thread_num()"))
        if not self.in_lanes and not self.has("teams"):
            self.add_observers()
        by_iterator = self.cxx and not collapsed and not self.in_lanes and self.chance(.35)
        if not by_iterator and self.has("for", "taskloop") and not self.has("teams") and self.chance(.25):
            self.privatise("lastprivate", "i")
            self.kept.append("i")
        if self.name.endswith(("for", "for simd")) and not self.has("teams") and not collapsed and self.chance(.15):
            self.privatise("linear", "step")
            # GCC 12 reads a step that is not constant before it is set.
            self.clauses[-1] = f"linear(step: {self.value(8, 2, 'two') if self.clang else 2})"
            self.body += [self.statement("seen[i] = step"), self.statement("step = step + 2")]
        steps = ["1", "1", "2", "two", "note(8, two)"] + ["unit"] * self.fortran
        heads = [self.loop_head("i", self.value(6, 1, "one"), self.upper_bound(fixed, once), self.pick(*steps))]
        if by_iterator:
            heads = [self.pick("for (int i : range) {", "for (int i : Range{note(7, n)}) {",
                               "for (Step at = range.begin(); at < range.end(); ++at) { int i = *at;")]
            if self.chance(.3):
                self.privatise("firstprivate", "range")
        elif self.has("simd") and not collapsed and "int i" not in heads[0] and not self.has("teams"):
            self.kept.append("i")
        if collapsed:
            self.clauses.append("collapse(2)")
            heads.append(self.loop_head("j", 0, self.value(11, 2, "two"), 1))
        self.add_default()
        ends = ["end do" if self.fortran else "}"] * len(heads)
        return self.construct(self.name, self.clauses, heads + self.body + ends)

    def make_scan(self):
        self.clauses = [clause for clause in self.clauses if "simd" not in clause]
        self.privatise("reduction", "sum", "inscan, +: ")
        body = [self.statement("sum = sum + i"), self.directive("scan inclusive(sum)"), self.statement("seen[i] = sum")]
        return self.construct(self.name, self.clauses, [self.loop_head("i", 0, 11, 1), *body,
                                                        "end do" if self.fortran else "}"])

    def add_observers(self):
        if self.chance(.3):
            self.body += self.construct("critical", [], [self.statement("team = omp_get_num_threads()")])
        if self.chance(.2):
            self.body = [self.directive("inst begin(body)", "pomp"), *self.body,
                         self.directive("inst end(body)", "pomp")]

    def add_default(self):
        if not self.has("parallel", "taskloop", "task"):
            return
        kind = self.pick("", "", "", "shared", "none",
                         *["firstprivate", "private"] * (self.fortran or not self.is_ordinary))
        if kind == "private" and self.clang:
            return
        self.clauses += [f"default({kind})"] * bool(kind)
        if kind not in ("", "shared") or self.has("taskloop", "task"):
            names = [name for name in VARIABLES + ["object", "range"] * self.cxx if name not in self.private]
            self.clauses.append(f"shared({', '.join(names)})")
        self.random.shuffle(self.clauses)

    def make_block(self):
        if self.has("workshare"):
            if self.chance(.5):
                self.privatise("firstprivate", "first")
            self.body = ["hits(1:n) = first + seen(1:n)", "total = count(hits > 0)", "where (hits > 1) seen = 2"]
        else:
            self.add_data_clauses("3")
            self.add_observers()
        if self.has("sections"):
            second = self.add("hits[2]", "first") + [self.statement("last = 9")] * ("last" in self.private)
            second += ["object.value = 7;"] * ("object" in self.private)
            self.body = [self.directive("section"), "{" * (not self.fortran), *self.body, "}" * (not self.fortran),
                         self.directive("section"), "{" * (not self.fortran), *second, "}" * (not self.fortran)]
        if self.name == "single" and self.chance(.5):
            (self.end_clauses if self.fortran else self.clauses).append("copyprivate(own)")
            self.body.append(self.statement("own = 40"))
        self.add_default()
        return self.construct(self.name, self.clauses, self.body, self.end_clauses)

    def enclose(self, lines):
        if self.has_team:
            nested = not self.has("teams") and self.chance(.15)
            return self.construct("parallel", ["num_threads(1)"], lines) if nested else lines
        if self.name in ("taskloop", "task"):
            lines = self.construct("single", [], lines)
        # What the construct's barrier makes safe to read.
        if not self.has("master", "masked"):
            lines += self.add("seen[63]", "sum + last + own + hits[2]")
        return self.construct("parallel", [], lines)


def routine(seed, language, clang):
    """Returns the text of the routine of that number."""
    made = Routine(seed, language, clang)
    return (FORTRAN_ROUTINE if made.fortran else C_ROUTINE).format(
        number=seed, code=made.code, kept=", ".join(made.kept), objects="Counted object; Range range{9};" * made.cxx)


def program(seeds, language, clang):
    """Returns a program that runs those routines, from the one whose index is its argument."""
    routines = "".join(routine(seed, language, clang) for seed in seeds)
    if language == "f90":
        calls = "\n".join(f"if (i <= {index}) call routine{seed}" for index, seed in enumerate(seeds))
        return FORTRAN_HEAD + routines + FORTRAN_TAIL.format(calls=calls)
    return C_HEAD + routines + C_TAIL.format(names=", ".join(f"routine{seed}" for seed in seeds))
