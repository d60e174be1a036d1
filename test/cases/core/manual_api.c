/* The manual API, with no MPI and no OpenMP. A region's string is OPARI2's description or a plain name.
 * expect: threads 1
 * expect: region described 1
 * expect: region plain 3
 * expect: region unseen 0 */
#include <opari2/pomp2_user_lib.h>

int main(void)
{
	static POMP2_USER_Region_handle described, plain, unseen;

	POMP2_Init();
	POMP2_Begin(
		&described,
		"99*regionType=userRegion*sscl=manual_api.c:13:13*escl=manual_api.c:18:18*userRegionName=described**");
	for (int i = 0; i < 3; i++) {
		POMP2_Begin(&plain, "plain");
		POMP2_End(&plain);
	}
	POMP2_End(&described);
	POMP2_Off();
	POMP2_Begin(&unseen, "unseen");
	POMP2_On();
	POMP2_End(&unseen);
	POMP2_Finalize();
	return 0;
}
