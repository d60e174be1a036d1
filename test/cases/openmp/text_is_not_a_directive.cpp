// Raw strings, digit separators, templates, lambdas and a constructor's braces do not mislead the scanner.
// flags: -fopenmp -Wall -Werror
// expect: event 60000001 * 7
// expect: label 60000018 physics::Grid::Grid 2
// expect: label 60000018 physics::Grid::operator() 2
// expect: label 60000018 physics::total 4
#include <string>
#include <vector>

static const std::string text = R"x(
#pragma omp parallel
}}} " )" '
)x";
/*
#pragma omp parallel
*/

namespace physics {
template <class T, int N = (2 > 1)> struct Grid final {
	std::vector<T> cells;
	int made;
	Grid(int n) : cells(n), made{0}
	{
#pragma omp parallel for reduction(+ : made) num_threads(2)
		for (auto cell = cells.begin(); cell < cells.end(); ++cell)
			made += *cell = 1;
	}
	T operator()(T factor) const;
};

template <class T, int N> T Grid<T, N>::operator()(T factor) const
{
	T sum = 0;
#pragma omp parallel for reduction(+ : sum) if (cells.size() < 1'000) num_threads(2)
	for (T cell : cells)
		sum += cell * factor * ('}' == 125);
	return sum;
}

template <class T> auto total(const Grid<T> &grid) -> decltype(grid(1))
{
	T sum = 0;
#pragma omp parallel num_threads(2)
	try {
#pragma omp critical(total)
		sum += [&] { return grid.made; }();
	} catch (...) {
	}
	return sum;
}
} // namespace physics

static int early = [] {
	int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
	threads++;
	return threads;
}();

int main()
{
	physics::Grid<int> grid(1'0);
	auto twice = [&](auto &&work) {
#pragma omp parallel num_threads(2)
		switch (work())
		case 0:
		default:
			work();
	};
	twice([] { return 0; });
	twice([] { return 1; });
	return grid(2) != 20 || physics::total(grid) + physics::total(grid) != 40 || early != 2 || text.size() != 33;
}
