/* Each team of a league on the host shows its work, and so does a taskloop with much private data.
 * flags: -fopenmp
 * expect: label 60000018 league 2
 * expect: label 60000023 main 3 */
static void league(int *a)
{
#pragma omp teams distribute parallel for num_teams(2) num_threads(1)
	for (int i = 0; i < 8; i++)
		a[i] = i;
}

int main(void)
{
	int a[8], large[4000] = {[3999] = 5};
	league(a);
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(3) firstprivate(large)
	for (int i = 0; i < 8; i++)
		a[i] += large[3999];
	return a[0] != 5 || a[7] != 12;
}
