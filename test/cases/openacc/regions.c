/* Constructs are recorded by default. Functions and regions around them are traced, and device code is left alone.
 * flags: -fopenacc -foffload=disable -g --trace-functions=all
 * expect: event 66000000 13 7
 * expect: event 66000000 12 3
 * expect: event 66000000 10 1
 * expect: event 66000000 11 1
 * expect: label 66000011 sweep 6
 * expect: label 66000011 main 1
 * expect: label 70000001 sweep 9
 * expect: region sweep 3
 * expect: region step 3
 * expect: region halve 0
 * expect: region twice 0
 * expect: region negate 0
 * expect: region unmarked 0
 * expect: state 32 0 */
#pragma acc routine seq
double halve(double x);

#pragma acc routine seq
static double twice(double x)
{
	return 2 * x;
}

double negate(double x);
#pragma acc routine(negate) seq

static double unmarked(double x)
{
	return x + 1;
}

double halve(double x)
{
	return x / 2;
}

double negate(double x)
{
	return -x;
}

__attribute__((noinline)) static double sweep(double *a, int n)
{
	double sum = 0;
#pragma acc parallel loop present(a[0 : n])
	for (int i = 0; i < n; i++)
		a[i] = unmarked(twice(halve(a[i])));
	if (n)
#pragma acc kernels loop reduction(+ : sum) present(a[0 : n])
		for (int i = 0; i < n; i++)
			sum += a[i];
#pragma acc update self(a[0 : n])
	return sum;
}

int main(void)
{
	double a[100] = {0}, sum = 0;
#pragma acc data copy(a)
	{
		for (int i = 0; i < 3; i++) {
#pragma pomp inst begin(step)
			sum = sweep(a, 100);
#pragma pomp inst end(step)
		}
#pragma acc serial
		a[0] = 0;
	}
	return negate(sum) != -300;
}
