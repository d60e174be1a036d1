/* A computed goto closes the regions that hold none of its labels.
 * expect: region machine 1
 * expect: region push 2
 * expect: region pop 1
 * expect: depth 2 */
int main(void)
{
	void *program[] = {&&push, &&push, &&pop, &&halt}, **next = program;
	int height = 0;
#pragma pomp inst begin(machine)
	goto **next++;
push:
#pragma pomp inst begin(push)
	if (++height)
		goto **next++;
#pragma pomp inst end(push)
pop:
#pragma pomp inst begin(pop)
	if (height--)
		goto **next++;
#pragma pomp inst end(pop)
halt:
#pragma pomp inst end(machine)
	return height != 1;
}
