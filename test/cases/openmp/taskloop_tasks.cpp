// Each task of a taskloop is work on the thread that runs it, whatever the task's data.
// flags: -fopenmp
// expect: event 60000029 * 4
// expect: label 60000023 main 14
// expect: state 1 160+
#include <unistd.h>
#include <vector>

int main()
{
	std::vector<int> copied(3, 1);
	struct alignas(64) {
		int value = 2;
	} aligned;
	long sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp taskloop num_tasks(4)
		for (int i = 0; i < 8; i++)
			usleep(20000);
#pragma omp taskloop num_tasks(5) firstprivate(copied, aligned) reduction(+ : sum)
		for (unsigned long long i = 10; i > 0; i--)
			sum += copied[2] + aligned.value + (long)&aligned % 64;
#pragma omp taskloop num_tasks(3) if (false) shared(sum)
		for (int i = 0; i < 6; i++)
			sum += i;
#pragma omp taskloop num_tasks(2) lastprivate(copied) untied
		for (int i = 0; i < 6; i++)
			copied.assign(1, i);
	}
	return sum != 45 || copied[0] != 5;
}
