#include "analyzer/analyses/cfg/functions.h"

#include <math.h>

#include "analyzer/model/frames.h"
#include "analyzer/read/append.h"
#include "events/paraver.h"

static double ratio(double dividend, double divisor)
{
	return divisor != 0 ? dividend / divisor : 0;
}

/* `absent` is Paraver's default. */
static double parameter(const struct cfg_step *step, size_t index, double absent)
{
	return step->parameters[index].count ? step->parameters[index].items[0] : absent;
}

static bool is_listed(const struct cfg_step *step, double value)
{
	for (size_t i = 0; i < step->parameters->count; i++)
		if (step->parameters->items[i] == value)
			return true;
	return !step->parameters->count && value == 1;
}

/* A value pushes itself, and a 0 pops. Returns the top. */
static double stack(struct cfg_step *step)
{
	if (step->value == 0)
		step->stack.count -= step->stack.count > 0;
	else if (step->stack.count < FRAMES_MAX_DEPTH)
		*ARRAY_APPEND(step->stack) = step->value;
	else
		step->stack.items[step->stack.count - 1] = step->value;
	return step->stack.count ? step->stack.items[step->stack.count - 1] : 0;
}

static double difference(struct cfg_step *step)
{
	double before = step->kept;
	return (step->kept = step->value) - before;
}

/* `kept` counts the messages in transit, so that rounding leaves nothing when there is none. */
static double in_transit(struct cfg_step *step)
{
	step->kept += (step->value > 0) - (step->value < 0);
	return step->kept > 0 ? step->previous + step->value : 0;
}

#define IS_IN_RANGE(s, below) ((s)->value below parameter(s, 0, 1) && (s)->value >= parameter(s, 1, 0))

/* clang-format off */
#define THREAD_FUNCTIONS(X) \
	X(state, "State As Is", MARK_STATE, s->value) \
	X(useful, "Useful", MARK_STATE, s->value == STATE_RUNNING) \
	X(state_sign, "State Sign", MARK_STATE, s->value != 0) \
	X(given_state, "Given State", MARK_STATE, is_listed(s, s->value) ? s->value : 0) \
	X(in_state, "In State", MARK_STATE, is_listed(s, s->value)) \
	X(not_in_state, "Not In State", MARK_STATE, !is_listed(s, s->value)) \
	X(state_length, "State Record Dur.", MARK_STATE, is_listed(s, s->value) ? s->length : 0) \
	X(last_type, "Last Evt Type", MARK_EVENT_TYPE, s->value) \
	X(next_type, "Next Evt Type", MARK_EVENT_TYPE, s->next) \
	X(last_value, "Last Evt Val", MARK_EVENT_VALUE, s->value) \
	X(last_nonzero, "Last Evt Val w/o Bursts", MARK_EVENT_VALUE, s->value != 0 ? s->value : s->previous) \
	X(next_value, "Next Evt Val", MARK_EVENT_VALUE, s->next) \
	X(next_rate, "Avg Next Evt Val", MARK_EVENT_VALUE, ratio(s->next * parameter(s, 0, 1), s->length)) \
	X(last_rate, "Avg Last Evt Val", MARK_EVENT_VALUE, s->has_end * ratio(s->value * parameter(s, 0, 1), s->length)) \
	X(given_value, "Given Evt Val", MARK_EVENT_VALUE, is_listed(s, s->value) ? s->value : 0) \
	X(in_value, "In Evt Val", MARK_EVENT_VALUE, s->has_begin && is_listed(s, s->value)) \
	X(not_in_value, "Not In Evt Val", MARK_EVENT_VALUE, s->has_begin && !is_listed(s, s->value)) \
	X(in_values, "In Evt Range", MARK_EVENT_VALUE, s->has_begin && s->value >= parameter(s, 0, 0) && s->value <= parameter(s, 1, 1)) \
	X(between, "Int. Between Evt", MARK_EVENT_VALUE, s->has_begin && s->has_end ? s->length : 0) \
	X(event_bytes, "Event Bytes", MARK_EVENT_BYTES, s->has_end ? s->bytes : 0) \
	X(application, "Application ID", MARK_APPLICATION, s->value) \
	X(thread, "Thread ID", MARK_THREAD, s->value) \
	X(node, "Node ID", MARK_NODE, s->value) \
	X(sends, "Send Messages in Transit", MARK_SENT_COUNT, in_transit(s)) \
	X(sent_bytes, "Send Bytes in Transit", MARK_SENT_BYTES, in_transit(s)) \
	X(sent_rate, "Send BandWidth", MARK_SENT_RATE, in_transit(s)) \
	X(receives, "Recv Messages in Transit", MARK_RECEIVED_COUNT, in_transit(s)) \
	X(received_bytes, "Recv Bytes in Transit", MARK_RECEIVED_BYTES, in_transit(s)) \
	X(received_rate, "Recv BandWidth", MARK_RECEIVED_RATE, in_transit(s)) \
	X(receiver, "Comm Partner", MARK_RECEIVER, s->value) \
	X(sender, "Comm Recv. Partner", MARK_SENDER, s->has_begin ? s->next : 0)

#define COMPOSE_FUNCTIONS(X) \
	X(as_is, "As Is", 0, s->value) \
	X(sign, "Sign", 0, (s->value > 0) - (s->value < 0)) \
	X(unsign, "1-Sign", 0, s->value == 0) \
	X(modulo, "Mod", 0, parameter(s, 0, 1) != 0 ? fmod(s->value, parameter(s, 0, 1)) : 0) \
	X(modulo_from_1, "Mod+1", 0, parameter(s, 0, 1) != 0 ? fmod(s->value, parameter(s, 0, 1)) + 1 : 0) \
	X(divided, "Div", 0, ratio(s->value, parameter(s, 0, 1))) \
	X(multiplied, "Prod", 0, s->value * parameter(s, 0, 0)) \
	X(plus, "Add", 0, s->value + parameter(s, 0, 0)) \
	X(minus, "Subs", 0, s->value - parameter(s, 0, 0)) \
	X(absolute, "Abs", 0, fabs(s->value)) \
	X(rounded_down, "Floor", 0, floor(s->value)) \
	X(rounded_up, "Ceil", 0, ceil(s->value)) \
	X(rounded, "Round", 0, round(s->value)) \
	X(select, "Select Range", 0, IS_IN_RANGE(s, <=) ? s->value : 0) \
	X(select_open, "Select Range [)", 0, IS_IN_RANGE(s, <) ? s->value : 0) \
	X(in_range, "Is In Range", 0, IS_IN_RANGE(s, <=)) \
	X(in_open_range, "Is In Range [)", 0, IS_IN_RANGE(s, <)) \
	X(equal, "Is Equal", 0, is_listed(s, s->value) ? s->value : 0) \
	X(is_equal, "Is Equal (Sign)", 0, is_listed(s, s->value)) \
	X(stacked, "Stacked Val", 0, stack(s)) \
	X(in_stack, "In Stacked Val", 0, stack(s) == parameter(s, 0, 1) ? parameter(s, 0, 1) : 0) \
	X(depth, "Nesting level", 0, s->value != 0 ? s->previous + 1 : fmax(s->previous - 1, 0)) \
	X(delta, "Delta", 0, difference(s)) \
	X(accumulated, "Accumulate", 0, s->previous + s->value) \
	X(enumerated, "Enumerate", 0, s->previous + (s->value != 0)) \
	X(burst_time, "Burst Time", 0, s->length) \
	X(begin_time, "Begin Time", 0, s->begin) \
	X(end_time, "End Time", 0, s->begin + s->length)

#define OPERATIONS(X) \
	X(product, a * b) \
	X(sum, a + b) \
	X(remainder, a - b) \
	X(quotient, ratio(a, b)) \
	X(maximum, fmax(a, b)) \
	X(minimum, fmin(a, b)) \
	X(positive_maximum, fmax(fmax(a, b), 0)) \
	X(different, a != b)

#define STATISTICS(X) \
	X(time, "Time", s->cell->time) \
	X(time_share, "% Time", 100 * ratio(s->cell->time, s->row->time)) \
	X(nonzero_share, "% Time Not Zero", 100 * ratio(s->cell->controlled_time, s->row->controlled_time)) \
	X(window_share, "% Window Time", 100 * ratio(s->cell->time, s->window_time)) \
	X(bursts, "# Bursts", s->cell->bursts) \
	X(burst_share, "% # Bursts", 100 * ratio(s->cell->bursts, s->row->bursts)) \
	X(nonzero_bursts, "# Bursts != 0", s->cell->nonzero_bursts) \
	X(integral, "Integral", s->cell->integral * s->data_units) \
	X(mean, "Average value", ratio(s->cell->integral, s->cell->time)) \
	X(nonzero_mean, "Average value != 0", ratio(s->cell->integral, s->cell->nonzero_time)) \
	X(most, "Maximum", s->cell->most) \
	X(least, "Minimum", s->cell->least) \
	X(mean_time, "Average Burst Time", ratio(s->cell->time, s->cell->bursts)) \
	X(time_deviation, "Stdev Burst Time", sqrt(fmax(0, ratio(s->cell->squares, s->cell->bursts) - pow(ratio(s->cell->time, s->cell->bursts), 2)))) \
	X(burst_mean, "Average per Burst", ratio(s->cell->sum, s->cell->bursts)) \
	X(nonzero_burst_mean, "Average per Burst != 0", ratio(s->cell->sum, s->cell->nonzero_bursts)) \
	X(burst_sum, "Sum bursts", s->cell->sum)

#define DEFINE_FUNCTION(id, name, marks, result) static double apply_##id(struct cfg_step *s) { return result; }
#define DEFINE_OPERATION(id, result) static double apply_##id(double a, double b, G_GNUC_UNUSED double *kept) { return result; }
#define DEFINE_STATISTIC(id, name, result) static double apply_##id(const struct cfg_cell_sums *s) { return result; }
#define FUNCTION_ROW(id, name, marks, result) {name, apply_##id, marks},
#define STATISTIC_ROW(id, name, result) {name, .apply = apply_##id},

THREAD_FUNCTIONS(DEFINE_FUNCTION)
COMPOSE_FUNCTIONS(DEFINE_FUNCTION)
OPERATIONS(DEFINE_OPERATION)
STATISTICS(DEFINE_STATISTIC)
/* clang-format on */

/* The first window, but 0 where the second has just fallen. */
static double clear_by(double first, double second, double *kept)
{
	bool has_fallen = second < *kept;
	*kept = second;
	return has_fallen ? 0 : first;
}

#define RETURN_NAMED(rows, wanted)                      \
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) \
		if (g_str_equal(rows[i].name, wanted))  \
			return &rows[i];                \
	return NULL

const struct cfg_function *cfg_thread_function(const char *name)
{
	static const struct cfg_function rows[] = {THREAD_FUNCTIONS(FUNCTION_ROW)};
	RETURN_NAMED(rows, name);
}

const struct cfg_function *cfg_compose_function(const char *name)
{
	static const struct cfg_function rows[] = {COMPOSE_FUNCTIONS(FUNCTION_ROW)};
	RETURN_NAMED(rows, name);
}

const struct cfg_function *cfg_cpu_function(const char *name)
{
	static const struct cfg_function rows[] = {
		{"Active Thd", .apply = apply_as_is},
		{"Active Thd Sign", .apply = apply_sign},
		{"Active Thd Val", .apply = apply_equal},
		{"Active Thd Val Sign", .apply = apply_is_equal},
	};
	RETURN_NAMED(rows, name);
}

const struct cfg_operation *cfg_derived_function(const char *name)
{
	static const struct cfg_operation rows[] = {
		{"product", .apply = apply_product},     {"add", .apply = apply_sum},
		{"substract", .apply = apply_remainder}, {"divide", .apply = apply_quotient},
		{"maximum", .apply = apply_maximum},     {"minimum", .apply = apply_minimum},
		{"different", .apply = apply_different}, {"controlled: clear by", .apply = clear_by},
	};
	RETURN_NAMED(rows, name);
}

const struct cfg_operation *cfg_level_function(const char *name)
{
	static const struct cfg_operation rows[] = {
		{"Adding", apply_sum, OF_ALL_PARTS},
		{"Average", apply_sum, AVERAGE_OF_PARTS},
		{"Maximum", apply_positive_maximum, OF_ALL_PARTS},
		{"Minimum", apply_minimum, OF_ALL_PARTS},
		{"Thread i", apply_sum, ONE_PART},
		{"Changed value", apply_sum, CHANGED_PART},
	};
	RETURN_NAMED(rows, name);
}

const struct cfg_statistic *cfg_statistic(const char *name)
{
	static const struct cfg_function sends = {.marks = MARK_SENDS}, receives = {.marks = MARK_RECEIVES};
	static const struct cfg_statistic rows[] = {{"#Sends", apply_bursts, &sends},
	                                            {"#Receives", apply_bursts, &receives},
	                                            {"Bytes sent", apply_burst_sum, &sends},
	                                            {"Bytes received", apply_burst_sum, &receives},
	                                            {"Average bytes sent", apply_burst_mean, &sends},
	                                            {"Average bytes received", apply_burst_mean, &receives},
	                                            {"Minimum bytes sent", apply_least, &sends},
	                                            {"Minimum bytes received", apply_least, &receives},
	                                            {"Maximum bytes sent", apply_most, &sends},
	                                            {"Maximum bytes received", apply_most, &receives},
	                                            STATISTICS(STATISTIC_ROW)};
	RETURN_NAMED(rows, name);
}
