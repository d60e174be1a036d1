#include <sys/prctl.h>
#include <vector>

namespace physics
{
alignas(4096) char field[64 * 4096];
}

int main(int argc, char **)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	std::vector<char> first(300 * 4096 - 64, char(argc)); // mark: first
	std::vector<char> second;
	second.resize(200 * 4096 - 64); // mark: second
	for (int page = 0; page < 64; page++)
		*(volatile char *)&physics::field[page * 4096] = 1;
	return first[argc] + second[argc] - argc;
}
